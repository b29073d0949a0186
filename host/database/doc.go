// Package database keeps the databases of a catalog open, and each one's model
// and rights current: a change made by any process holds on the next request.
// It imports rights, model, identity, audit and store.
package database
