package approval

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"encoding/binary"
	"fmt"
	"slices"
	"time"
)

// An id says, to the server alone, when and for whom it was made. That lets the
// page tell its owner of a question that a restart has lost. It allows nothing.
const (
	timeBytes, randomBytes, macBytes = 5, 12, 4
	signedBytes                      = timeBytes + randomBytes
)

// NewID returns the id for a question or a batch of the caller's.
func (d *Desk) NewID(caller, tenant string) string {
	id := binary.BigEndian.AppendUint64(nil, uint64(d.Now().Unix()))[8-timeBytes:]
	id = append(id, make([]byte, randomBytes)...)
	rand.Read(id[timeBytes:])
	return base32.StdEncoding.EncodeToString(slices.Concat(id, d.sign(caller, "", id), d.sign(caller, tenant, id)))
}

// Issued returns when id was made, if it was made for this caller. An empty tenant stands for any.
func (d *Desk) Issued(caller, tenant, id string) (time.Time, bool) {
	raw, err := base32.StdEncoding.DecodeString(id)
	if err != nil || len(raw) != signedBytes+2*macBytes {
		return time.Time{}, false
	}
	mac := raw[signedBytes:][:macBytes]
	if tenant != "" {
		mac = raw[signedBytes+macBytes:]
	}
	if !hmac.Equal(mac, d.sign(caller, tenant, raw[:signedBytes])) {
		return time.Time{}, false
	}
	seconds := binary.BigEndian.Uint64(append(make([]byte, 8-timeBytes), raw[:timeBytes]...))
	return time.Unix(int64(seconds), 0), true
}

func (d *Desk) sign(caller, tenant string, id []byte) []byte {
	mac := hmac.New(sha256.New, d.Key)
	mac.Write([]byte("question id "))
	mac.Write(id)
	fmt.Fprintf(mac, "%q %q", caller, tenant)
	return mac.Sum(nil)[:macBytes]
}
