// Package kv is the key-value store of plugins. Each plugin has one space in
// each database, with a quota. The values lie in the catalog, so a source that
// is attached read-only can have them too.
//
// Of the host it imports only store.
package kv
