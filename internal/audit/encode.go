package audit

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
)

// appendFields appends the members of r's JSON object but for the time, in
// printable ASCII. Arguments that do not fit become one length and hash, so that
// a caller cannot stay out of the log by sending many. dst must be empty.
func appendFields(dst []byte, r *Record) ([]byte, error) {
	untimed := *r
	untimed.Time = time.Time{}
	fields, err := appendMembers(dst, &untimed)
	if err != nil || len(fields) <= maxFieldBytes {
		return fields, err
	}
	sum := sha256.Sum256(fields)
	untimed.Args = []Arg{{Path: "*", Length: len(fields), Hash: hex.EncodeToString(sum[:])}}
	fields, err = appendMembers(dst, &untimed)
	if len(fields) > maxFieldBytes {
		return nil, fmt.Errorf("audit record is larger than the limit of %d bytes", maxFieldBytes)
	}
	return fields, err
}

// appendMembers appends r's JSON object without its braces.
func appendMembers(dst []byte, r *Record) ([]byte, error) {
	object, err := json.Marshal(r, replaceInvalidUTF8)
	if err != nil {
		return nil, err
	}
	return appendASCII(dst, object[1:len(object)-1]), nil
}
