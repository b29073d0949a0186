// Package view serves view pages and the table of each entity type, with their
// exports and imports.
//
// A page is drawn on the server from its address alone, so the address can be
// shared and every control works without a script. Data is reached only through
// the gate, as the visitor. What a visitor types becomes a parameter, never the
// text of an expression, and no control asks more questions for showing more rows.
package view
