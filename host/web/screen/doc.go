// Package screen is what the forms and the view pages of a running app share:
// one person's visit with its client of the gate, the shell with the
// navigation, the paths of pages, and how a value is shown. It reaches data
// only through the gate.
package screen
