// Package clients words the lines that connect each AI tool to a database, for
// the command line and the account page alike. It imports nothing of the host.
package clients
