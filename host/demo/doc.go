// Package demo makes the sample company that `cellarer demo` serves: a tea and
// coffee wholesaler with its staff, customers, products and two years of
// orders. Every name in it is made up.
//
// It writes a plain SQLite file and describes users and grants as data, so it
// imports nothing of the host.
package demo
