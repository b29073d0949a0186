// Package signing signs plugin files with Ed25519 and keeps the keys that the
// server trusts. A signature lies inside the file, so one file is still the
// whole plugin, and a signed module or script is as valid as it was.
//
// Of the host it imports only audit and store.
package signing
