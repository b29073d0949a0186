// Package certificate gives the server its TLS certificate: from files, which it
// follows as they change, or from an authority, by ACME.
//
// Of the host it imports only vault.
package certificate
