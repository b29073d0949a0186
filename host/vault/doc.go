// Package vault keeps the secrets of plugins in the catalog, encrypted with a
// key that is not in the catalog, so that a copy of it gives none away.
//
// Of the host it imports only outbound and store.
package vault
