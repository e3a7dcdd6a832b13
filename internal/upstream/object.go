package upstream

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/masugata-dev/masugata/internal/safejson"
)

// An Object holds JSON members by their keys in any letter case, which is how
// clients written in Go read them.
type Object struct {
	members  map[string]jsontext.Value
	count    int
	repeated error
}

// ParseObject splits a JSON object into its members.
func ParseObject(raw jsontext.Value) (Object, error) {
	if raw.Kind() != jsontext.KindBeginObject {
		return Object{}, errors.New("not a JSON object")
	}
	dec := jsontext.NewDecoder(bytes.NewBuffer(raw), safejson.Lenient)
	if _, err := dec.ReadToken(); err != nil {
		return Object{}, err
	}
	o := Object{members: map[string]jsontext.Value{}}
	for dec.PeekKind() != jsontext.KindEndObject {
		token, err := dec.ReadToken()
		if err != nil {
			return Object{}, err
		}
		key := token.String()
		value, err := dec.ReadValue()
		if err != nil {
			return Object{}, err
		}
		if first := o.Get(key); first != nil {
			o.repeated = fmt.Errorf("the key %q appears twice", key)
			if first.Kind() == jsontext.KindBeginArray {
				continue // so that a second key cannot hide that this is a list
			}
		}
		o.members[fold(key)] = value.Clone()
		o.count++
	}
	return o, nil
}

func fold(key string) string { return strings.ToLower(strings.ToUpper(key)) }

// Get returns a member, or nil.
func (o Object) Get(key string) jsontext.Value { return o.members[fold(key)] }

// Repeated returns an error if a key is there twice. A client might then read
// the member that was not judged.
func (o Object) Repeated() error { return o.repeated }

// NextCursor returns the cursor of the page after o, or nil at the end of a
// list. The empty string is a cursor like any other.
func (o Object) NextCursor() jsontext.Value {
	if cursor := o.Get("nextCursor"); cursor.Kind() != jsontext.KindNull {
		return cursor
	}
	return nil
}

// Text returns the string in value, or "" if it holds something else.
func Text(value jsontext.Value) string {
	var s string
	if json.Unmarshal(value, &s, safejson.Lenient) != nil {
		return ""
	}
	return s
}
