package entities

import (
	"bytes"
	"encoding/base64"
	"hash/fnv"

	"github.com/vmihailenco/msgpack/v5"

	"cellarer/host/value"
)

// longestKeys keeps a cursor short. With longer sort keys it counts rows instead.
const longestKeys = 400

// cursor is where a search goes on. It holds only what its caller has seen,
// and forging one gains nothing: its values become arguments.
type cursor struct {
	// Search ties it to one type, filter and order.
	Search uint32
	Skip   int
	// Keys are the last entity's sort keys. With them, a page costs the same
	// however far on it is, and writes between pages move nothing.
	Keys []value.Value
}

var errCursor = invalid("repeat the call with the same type, query, filter and sort, and the next_cursor that it gave", "this cursor does not belong to this call")

func fingerprint(parts ...string) uint32 {
	hash := fnv.New32a()
	for _, part := range parts {
		_, _ = hash.Write(append([]byte(part), 0)) // a hash takes all that it is given
	}
	return hash.Sum32()
}

func (c cursor) String() string {
	var encoded bytes.Buffer
	encoder := msgpack.GetEncoder()
	defer msgpack.PutEncoder(encoder)
	encoder.Reset(&encoded)
	encoder.UseArrayEncodedStructs(true)
	encoder.UseCompactInts(true)
	encoder.UseCompactFloats(true)
	if err := encoder.Encode(c); err != nil || encoded.Len() > longestKeys {
		return cursor{Search: c.Search, Skip: c.Skip}.String()
	}
	return base64.RawURLEncoding.EncodeToString(encoded.Bytes())
}

func parseCursor(text string, search uint32) (c cursor, err error) {
	encoded, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil || len(encoded) > longestKeys || msgpack.Unmarshal(encoded, &c) != nil || c.Search != search || c.Skip < 0 {
		return c, errCursor
	}
	return c, nil
}
