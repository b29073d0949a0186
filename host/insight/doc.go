// Package insight tells an admin how a database is used, how large its types
// are, and which indexes it lacks. It imports entities and what that imports.
package insight
