// Package textindex makes and uses the index behind `query`. The index only
// narrows the candidates, and the search's own test of each word still runs, so
// no answer and no right depends on it. It imports expr and what that imports.
//
// A type has at most one. It covers all the type's texts, because a search looks
// in all of them.
package textindex
