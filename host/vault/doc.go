// Package vault keeps secrets in the catalog: those of plugins, the passwords of
// sources, and the server's own. They are encrypted with a key that is not in
// the catalog, so that a copy of it gives none away.
//
// Of the host it imports only outbound and store.
package vault
