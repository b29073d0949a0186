// Package server holds the ways in: MCP over Streamable HTTP and over standard
// input and output, the custom API, and single calls from the command line.
// Each finds out who is calling, has them admitted, and hands the call to the
// registry under a deadline, with a line in the audit log.
//
// It also routes the OAuth endpoints, and hands browsers to the web pages.
// It keeps no session, and reaches data only through the registry.
package server
