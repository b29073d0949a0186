// Bench measures Cellarer beside MCP Toolbox and DBHub in one run, and prints
// the ratios as Markdown.
//
// Each server gets its own copy of a generated shop, on SQLite and on
// PostgreSQL, with durable commits. Cellarer is the real binary, set up by its
// own command line, with a token checked, rights applied, the sandbox on and
// history written. The peers run hand-written SQL. Arguments are random on
// every call, and the servers take turns in short rounds, so that a slow spell
// of the machine falls on all of them.
//
// Data and peers are kept in the user's cache folder. The peers need Node 22 or
// later. Memory and CPU time are read from /proc, and left out where it is absent.
//
//	go run ./cmd/bench --postgres postgres://postgres@127.0.0.1/postgres
//
// The commands scale and soak measure Cellarer alone, with many databases and for a long time.
package main
