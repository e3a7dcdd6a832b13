package approval

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"encoding/binary"
	"time"
)

// An id says, to the server alone, when and for whom it was made. That lets the
// page tell its owner of a question that a restart has lost. It allows nothing.
const (
	timeBytes, randomBytes, macBytes = 5, 12, 8
	signedBytes                      = timeBytes + randomBytes
)

// NewID returns the id for a question or a batch of the caller's.
func (d *Desk) NewID(caller string) string {
	id := binary.BigEndian.AppendUint64(nil, uint64(d.Now().Unix()))[8-timeBytes:]
	id = append(id, make([]byte, randomBytes)...)
	rand.Read(id[timeBytes:])
	return base32.StdEncoding.EncodeToString(append(id, d.sign(caller, id)...))
}

// Issued returns when id was made, if it was made for this caller.
func (d *Desk) Issued(caller, id string) (time.Time, bool) {
	raw, err := base32.StdEncoding.DecodeString(id)
	if err != nil || len(raw) != signedBytes+macBytes || !hmac.Equal(raw[signedBytes:], d.sign(caller, raw[:signedBytes])) {
		return time.Time{}, false
	}
	seconds := binary.BigEndian.Uint64(append(make([]byte, 8-timeBytes), raw[:timeBytes]...))
	return time.Unix(int64(seconds), 0), true
}

func (d *Desk) sign(caller string, id []byte) []byte {
	mac := hmac.New(sha256.New, d.Key)
	mac.Write([]byte("question id "))
	mac.Write(id)
	mac.Write([]byte(caller))
	return mac.Sum(nil)[:macBytes]
}
