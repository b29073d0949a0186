// Package app serves the pages of a running app that are not view pages: the
// home page, the search over all data, and an entity's form with its
// attachments, shares and history. It reaches data only through the gate, and
// a button's tool through the registry.
package app
