// Package model describes a database's entity types, and reads them from the
// schema of its source. A Model never changes once it is read. Of ours it
// imports only store, value and abi.
package model
