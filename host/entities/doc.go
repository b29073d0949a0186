// Package entities reads and writes a database's entities for a caller: search,
// aggregate, write, history, undo, shares and attachments. Every statement is
// built from the caller's rights. It imports database, rights, expr and model.
package entities
