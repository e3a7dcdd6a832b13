package audit

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
)

// appendFields appends the members of r's JSON object but for the time, in
// printable ASCII. Arguments that do not fit become one length and hash, so that
// a caller cannot stay out of the log by sending many. dst must be empty.
func appendFields(dst []byte, r *Record) ([]byte, error) {
	if !r.Time.IsZero() {
		r = new(*r)
		r.Time = time.Time{}
	}
	fields, err := appendMembers(dst, r)
	if err != nil || len(fields) <= maxFieldBytes {
		return fields, err
	}
	sum := sha256.Sum256(fields)
	r = new(*r)
	r.Args = []Arg{{Path: "*", Length: len(fields), Hash: hex.EncodeToString(sum[:])}}
	fields, err = appendMembers(dst, r)
	if len(fields) > maxFieldBytes {
		return nil, fmt.Errorf("audit record is larger than the limit of %d bytes", maxFieldBytes)
	}
	return fields, err
}

var objects = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// appendMembers appends r's JSON object without its braces.
func appendMembers(dst []byte, r *Record) ([]byte, error) {
	encoded := objects.Get().(*bytes.Buffer)
	defer objects.Put(encoded)
	encoded.Reset()
	if err := json.MarshalWrite(encoded, r, replaceInvalidUTF8); err != nil {
		return nil, err
	}
	object := encoded.Bytes()
	return appendASCII(dst, object[1:len(object)-1]), nil
}
