// Package gate is the only door from a module to anything else. It checks each
// request against the tool's capabilities and the caller's scopes, and hands it
// to an operation, which applies the caller's rights.
package gate
