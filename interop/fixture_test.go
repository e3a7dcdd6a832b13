package interop

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/png"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/masugata-dev/masugata/framework"
)

// The fixture has what the conformance suite asks for by name, as far as the
// public API can express it. Every guard is on.

const anyone = "the fixture has no records"

// One of the suite's tool names is over the framework's limit of 40 characters.
const longName, shortName = "test_input_required_result_tampered_state", "test_tampered_state"

var (
	scopes = []string{"fixture"}
	media  = []string{"image/png", "audio/wav", "text/plain"}
)

type none struct{}

type said struct {
	Text framework.Untrusted[string] `json:"text"`
}

func say(text string) said { return said{framework.Mark(text)} }

func newFixture() *framework.Server {
	s := framework.New("fixture", "1.0.0")
	addReadTools(s)
	addApprovedTools(s)
	addQuestions(s)
	addResources(s)
	addPrompts(s)
	return s
}

func addReadTools(s *framework.Server) {
	add := func(name string, work func(context.Context) error) {
		framework.Add(s, framework.Tool[none, said]{
			Name: name, Description: "Returns a sample.", Effect: framework.Read, Scopes: scopes, ScopeOnly: anyone, Attaches: media,
			Run: func(ctx context.Context, _ framework.Caller, _ none) (said, error) {
				return say("A sample."), work(ctx)
			},
		})
	}
	add("test_simple_text", attach())
	add("test_logging_tool", attach())
	add("test_image_content", attach("image/png"))
	add("test_audio_content", attach("audio/wav"))
	add("test_embedded_resource", attach("text/plain"))
	add("test_multiple_content_types", attach("image/png", "text/plain"))
	add("test_error_handling", func(context.Context) error { return framework.Errorf("This tool always fails.") })
	add("test_tool_with_progress", func(ctx context.Context) error {
		for done := 0; done <= 100; done += 50 {
			framework.Progressf(ctx, done, 100, "Working.")
			time.Sleep(60 * time.Millisecond) // faster reports are dropped
		}
		return nil
	})

	// Types never give a schema with $defs or conditions, but an adopted tool keeps its own.
	framework.Adopt(s, framework.Adopted{
		Tool:   mcp.NewToolWithRawSchema("json_schema_2020_12_tool", "Returns a sample.", []byte(contactSchema)),
		Effect: framework.Read, Scopes: scopes, ScopeOnly: anyone,
		Handler: func(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return mcp.NewToolResultText("A sample."), nil
		},
	})
}

const contactSchema = `{
	"$schema": "https://json-schema.org/draft/2020-12/schema", "type": "object", "additionalProperties": false,
	"$defs": {"address": {"$anchor": "addressDef", "type": "string", "maxLength": 200}},
	"properties": {
		"address": {"$ref": "#/$defs/address"},
		"by": {"type": "string", "enum": ["phone", "email"]},
		"phone": {"type": "string", "maxLength": 20},
		"email": {"type": "string", "maxLength": 200}
	},
	"allOf": [{"anyOf": [{"required": ["phone"]}, {"required": ["email"]}]}],
	"if": {"properties": {"by": {"const": "phone"}}}, "then": {"required": ["phone"]}, "else": {"required": ["email"]}
}`

// addApprovedTools has the scenarios on state put to an approval.
func addApprovedTools(s *framework.Server) {
	type note struct {
		Message string `json:"message,omitzero" validate:"max=200" doc:"A note."`
	}
	for _, name := range []string{"test_streaming_elicitation", "test_input_required_result_request_state", shortName} {
		framework.Add(s, framework.Tool[note, said]{
			Name: name, Description: "Saves a note.", Effect: framework.Write, Scopes: scopes, ScopeOnly: anyone,
			Run: func(context.Context, framework.Caller, note) (said, error) { return say("Saved."), nil },
		})
	}
}

func addResources(s *framework.Server) {
	for name, mediaType := range map[string]string{"static-text": "text/plain", "static-binary": "image/png"} {
		framework.AddResource(s, framework.Resource[none, none]{
			Name: name, URI: "test://" + name, Description: "A sample.", Scopes: scopes, ScopeOnly: anyone, Attaches: media,
			Run: attaching[none](mediaType),
		})
	}
	type ref struct {
		ID string `json:"id" validate:"id,max=32" doc:"Which sample."`
	}
	framework.AddResource(s, framework.Resource[ref, said]{
		Name: "template", URI: "test://template/{id}/data", Description: "One sample.", Scopes: scopes, ScopeOnly: anyone,
		Run: func(_ context.Context, _ framework.Caller, in ref) (said, error) { return say("Sample " + in.ID), nil },
	})
}

func addPrompts(s *framework.Server) {
	type pair struct {
		First  string `json:"arg1" validate:"max=100" doc:"One word."`
		Second string `json:"arg2" validate:"max=100" doc:"Another word."`
	}
	type link struct {
		URI string `json:"resourceUri" validate:"max=200" doc:"Which sample."`
	}
	addPrompt(s, "test_simple_prompt", attaching[none]())
	addPrompt(s, "test_prompt_with_image", attaching[none]("image/png"))
	addPrompt(s, "test_prompt_with_embedded_resource", attaching[link]("text/plain"))
	framework.AddPrompt(s, framework.Prompt[pair, said]{
		Name: "test_prompt_with_arguments", Description: "Describes two words.", Text: "Describe the words.", Scopes: scopes, ScopeOnly: anyone,
		Run: func(_ context.Context, _ framework.Caller, in pair) (said, error) {
			return say(in.First + " " + in.Second), nil
		},
		Complete: &framework.Completion{
			ScopeOnly: anyone,
			Run: func(_ context.Context, _ framework.Caller, in framework.Partial) ([]string, error) {
				return []string{in.Value + "ing"}, nil
			},
		},
	})
}

func addPrompt[In, Out any](s *framework.Server, name string, run func(context.Context, framework.Caller, In) (Out, error)) {
	framework.AddPrompt(s, framework.Prompt[In, Out]{
		Name: name, Description: "Describes a sample.", Text: "Describe the sample.", Scopes: scopes, ScopeOnly: anyone, Attaches: media, Run: run,
	})
}

// attaching returns a handler whose whole output is a file of each media type.
func attaching[In any](mediaTypes ...string) func(context.Context, framework.Caller, In) (none, error) {
	return func(ctx context.Context, _ framework.Caller, _ In) (none, error) {
		return none{}, attach(mediaTypes...)(ctx)
	}
}

func attach(mediaTypes ...string) func(context.Context) error {
	return func(ctx context.Context) error {
		var pixel bytes.Buffer
		err := png.Encode(&pixel, image.NewGray(image.Rect(0, 0, 1, 1)))
		files := map[string][]byte{"image/png": pixel.Bytes(), "audio/wav": []byte("RIFF\x08\x00\x00\x00WAVEfmt "), "text/plain": []byte("A sample.")}
		for _, mediaType := range mediaTypes {
			err = errors.Join(err, framework.Attach(ctx, mediaType, files[mediaType]))
		}
		return err
	}
}
