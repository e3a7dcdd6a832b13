package pipeline

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/gabriel-vasile/mimetype"

	"github.com/masugata-dev/masugata/internal/approval"
	"github.com/masugata-dev/masugata/internal/catalog"
	"github.com/masugata-dev/masugata/internal/destination"
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/provenance"
	"github.com/masugata-dev/masugata/internal/schema"
)

// This file describes a call for the desk: what the person sees, and what is looked up.

const wholeURLPath = "(the destination in full)"

// action is all that the person is shown, and that their approval is bound to.
func (c *call) action(plan catalog.Plan) approval.Action {
	a := approval.Action{
		Server: c.pipeline.Server, Subject: c.Caller.Subject, Tenant: c.Caller.Tenant, Client: c.Caller.Client,
		Tool: c.Endpoint.Name, Effect: c.Endpoint.Effect, To: destination.Strings(c.to),
		Summary: []byte(plan.Summary), Preview: []byte(plan.Preview),
	}
	hasSecret := c.cleaner().HasSecret
	a.Secret = hasSecret(plan.Summary) || hasSecret(plan.Preview) || slices.ContainsFunc(plan.To, hasSecret)
	for _, leaf := range c.args {
		a.Args = append(a.Args, shownArg(leaf))
		a.Secret = a.Secret || hasSecret(leaf.Text)
	}
	for _, url := range c.wholeURLs(plan) {
		a.Args = append(a.Args, approval.Arg{Path: wholeURLPath, Text: url})
	}
	return a
}

// shownArg shows bytes by their size and type, and also as text if they are text.
func shownArg(leaf schema.Leaf) approval.Arg {
	arg := approval.Arg{Path: leaf.Path, Text: leaf.Text, Literal: leaf.Kind == schema.Literal}
	if leaf.Kind != schema.Bytes {
		return arg
	}
	data := []byte(leaf.Text)
	sum := sha256.Sum256(data)
	mediaType, _, _ := strings.Cut(mimetype.Detect(data).String(), ";")
	arg.File = &approval.File{Size: len(data), Type: mediaType, SHA256: hex.EncodeToString(sum[:])}
	if !utf8.Valid(data) || slices.Contains(data, 0) {
		arg.Text = ""
	}
	return arg
}

// wholeURLs returns the destinations that say more than their host, and than any argument.
func (c *call) wholeURLs(plan catalog.Plan) (urls []string) {
	for i, whole := range plan.To {
		isArg := slices.ContainsFunc(c.args, func(leaf schema.Leaf) bool { return leaf.Text == whole })
		if !strings.EqualFold(whole, string(c.to[i])) && !isArg {
			urls = append(urls, whole)
		}
	}
	return urls
}

func (c *call) proposal(plan catalog.Plan) provenance.Proposal {
	p := provenance.Proposal{
		Send: c.Endpoint.Effect == effect.Send, Texts: c.argumentTexts(),
		Own: append([]string{c.Caller.Subject}, c.Caller.Claims["email"]...), HasSecret: c.cleaner().HasSecret,
	}
	if d := c.dialog; d != nil { // an id in an answer comes from the person
		answers := slices.DeleteFunc(p.Texts[d.sent:], func(t provenance.Text) bool { return t.ID })
		p.Texts = p.Texts[:d.sent+len(answers)]
	}
	waiver, waived := c.Endpoint.Waivers[c.Caller.Client]
	for _, place := range c.to {
		p.To = append(p.To, provenance.Destination{Place: string(place), Vouched: waived && waiver.To.Allows(place)})
	}
	for _, url := range c.wholeURLs(plan) {
		p.Texts = append(p.Texts, provenance.Text{Path: wholeURLPath, Text: url})
	}
	p.Texts = append(p.Texts, provenance.Text{Path: approval.PreviewPath, Text: plan.Preview})
	return p
}

var isLongInteger = regexp.MustCompile(`^\d{2,}$`).MatchString

func (c *call) argumentTexts() []provenance.Text {
	texts := make([]provenance.Text, len(c.args))
	for i, leaf := range c.args {
		isID := leaf.ID || leaf.Kind == schema.Literal && leaf.Text != "[]" && provenance.IsIDField(leaf.Path)
		// Under a lasting grant, any number but the smallest may say which thing is changed.
		isID = isID || c.Endpoint.LastingGrant != "" && isLongInteger(leaf.Text)
		texts[i] = provenance.Text{Path: leaf.Path, Text: leaf.Text, Closed: leaf.Closed, ID: isID}
	}
	return texts
}

var itemIndex = regexp.MustCompile(`\[#?(\d+)\]`)

// changes counts the things that the call changes: as its plan says, or else by its longest list.
func (c *call) changes(plan catalog.Plan) int {
	if plan.Changes > 0 {
		return plan.Changes
	}
	longest := 1
	for _, leaf := range c.args {
		for _, m := range itemIndex.FindAllStringSubmatch(leaf.Path, -1) {
			index, _ := strconv.Atoi(m[1])
			longest = max(longest, index+1)
		}
	}
	return longest
}
