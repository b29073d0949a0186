// Package outbound makes HTTP requests for plugins. A request goes only to a
// host that the plugin names, and only to a public address or one that the
// Administrator allows; both are checked again at each redirect. Secrets are put
// in here and blanked in whatever comes back, so no module holds one.
//
// Of the host it imports only audit, identity and store.
package outbound
