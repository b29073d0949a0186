package abi

import "encoding/json"

// The operations on the key-value store that is private to one plugin in one
// database. A comment names the arguments and the result.
const (
	OpKVGet    = "kv_get"    // KVKey, KVEntry
	OpKVSet    = "kv_set"    // KVSet, KVEntry as it was before
	OpKVDelete = "kv_delete" // KVKey, KVEntry as it was before
	OpKVList   = "kv_list"   // KVList, KVKeys
)

// KVKey names an entry.
type KVKey struct {
	Key string `json:"key"`
}

// KVEntry is what a key holds.
type KVEntry struct {
	Found bool            `json:"found"`
	Value json.RawMessage `json:"value,omitempty"`
	// Version differs after each write, and is zero if nothing was found.
	Version int64 `json:"version"`
}

// KVSet stores any JSON value under a key.
type KVSet struct {
	Key   string          `json:"key"`
	Value json.RawMessage `json:"value"`
	// TTLSeconds is how long the entry lasts. Zero is for ever.
	TTLSeconds int64 `json:"ttl_seconds,omitempty"`
	// IfVersion makes the write a conflict unless the entry has that version.
	IfVersion *int64 `json:"if_version,omitempty"`
}

// KVList asks for keys, in the order of their bytes.
type KVList struct {
	Prefix string `json:"prefix,omitempty"`
	// After is the last key of the page before.
	After string `json:"after,omitempty"`
	Limit int    `json:"limit,omitempty"`
}

// KVKeys is a page of keys.
type KVKeys struct {
	Keys      []string `json:"keys"`
	Truncated bool     `json:"truncated"`
}
