// Package demo makes the sample company that `cellarer demo` serves: a tea and
// coffee wholesaler with its staff, customers, products and two years of
// orders. Every name in it is made up.
//
// It writes a plain SQLite file, and describes as data its users, their grants
// and the apps that an agent might have built on it. So it imports nothing of the host.
package demo
