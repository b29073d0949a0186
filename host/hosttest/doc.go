// Package hosttest gives a test a whole running host, and the official MCP
// client to call it with. Every helper fails the test on an error.
package hosttest
