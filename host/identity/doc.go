// Package identity knows who may come in: accounts, their memberships of
// databases, their passwords, one-time links, browser sessions, personal tokens
// and connected apps, and the rules of admission (anonymous callers, the
// allow-list, addresses, seats, rate limits and the throttles on guessing).
//
// A [Directory] changes and lists them, and an [Admission] turns a request's
// credentials into a [Caller]. Both read the catalog's version every time, so a
// change made by any process holds on the next request. Wrong passwords are counted
// in the catalog; requests are counted in memory, and shared in the background.
//
// Of the host it imports only audit, plaintext, store and suggest.
package identity
