// Package queries checks, lists and runs saved queries. A query is nothing but
// the arguments of a search or an aggregate, so it runs through package
// entities, under its caller's rights.
package queries
