package redisstore

import (
	"context"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/masugata-dev/masugata/internal/state"
)

// A caller's history is in the same hash as their ledger, so that a grant cannot
// outlive the record of what ended it. Entries are in a ring of fields, h0 and on.
// The field first is the number of the oldest, next that of the one to come, bytes
// their size together, and dropped the time of the last that had to make room.

// readRing is how rememberScript and recallScript start.
const readRing = `
local ring = 4096
local held = redis.call('HMGET', KEYS[1], 'first', 'next', 'bytes', 'dropped')
local first, next, bytes = tonumber(held[1]) or 0, tonumber(held[2]) or 0, tonumber(held[3]) or 0
`

// rememberScript takes an entry, the most bytes to keep, the time, the time
// before which entries have lapsed, and a TTL. It stores each entry after its time.
var rememberScript = redis.NewScript(readRing + `
local entry = ARGV[3] .. ' ' .. ARGV[1]
bytes = bytes + #entry
while first < next and (bytes > tonumber(ARGV[2]) or next - first >= ring) do
	local oldest = redis.call('HGET', KEYS[1], 'h' .. first % ring)
	if tonumber(oldest:match('^%d+')) > tonumber(ARGV[4]) then
		redis.call('HSET', KEYS[1], 'dropped', oldest:match('^%d+'))
	end
	redis.call('HSET', KEYS[1], 'h' .. first % ring, '')
	first, bytes = first + 1, bytes - #oldest
end
redis.call('HSET', KEYS[1], 'h' .. next % ring, entry, 'first', first, 'next', next + 1, 'bytes', bytes)
return redis.call('PEXPIRE', KEYS[1], ARGV[5])`)

// recallScript returns the field dropped, and then the entries.
var recallScript = redis.NewScript(readRing + `
local all = {held[4] or '0'}
for i = first, next - 1 do
	local entry = redis.call('HGET', KEYS[1], 'h' .. i % ring)
	all[#all + 1] = entry:sub(entry:find(' ') + 1)
end
return all`)

func (s *store) Remember(ctx context.Context, caller string, entry []byte) error {
	now := s.now()
	args := []any{entry, state.MaxHistoryBytes, now.UnixMilli(), now.Add(-state.Retention).UnixMilli(), callerTTL.Milliseconds()}
	return s.do(ctx, func(ctx context.Context) error {
		return rememberScript.Run(ctx, s.client, []string{s.key("caller", caller)}, args...).Err()
	})
}

func (s *store) Recall(ctx context.Context, caller string) (entries [][]byte, dropped bool, err error) {
	var all []string
	err = s.do(ctx, func(ctx context.Context) (err error) {
		all, err = recallScript.Run(ctx, s.client, []string{s.key("caller", caller)}).StringSlice()
		return err
	})
	if err != nil {
		return nil, false, err
	}
	for _, entry := range all[1:] {
		entries = append(entries, []byte(entry))
	}
	lost, err := strconv.ParseInt(all[0], 10, 64)
	return entries, s.now().Sub(time.UnixMilli(lost)) < state.Retention, err
}
