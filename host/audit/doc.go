// Package audit keeps the log of who called what, of refusals and of changes of
// rights. It holds names and outcomes, never a token or a data value.
//
// Calls and refusals are gathered in memory and written off the request's path.
// A change is written by whoever makes it, in the same transaction.
//
// Of the host it imports only store.
package audit
