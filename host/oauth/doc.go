// Package oauth speaks OAuth in both directions. As an OAuth 2.1 authorization
// server it lets an app in that knows only a database's address. As a client it
// signs people in through their company's OpenID Connect provider, and checks
// the JWTs of issuers that the operator trusts.
//
// It owns the protocol and the registered clients. Connections and their tokens
// are kept by identity, and the pages are in web/signin. Of the host it imports
// only those below it: identity, audit, outbound and store.
package oauth
