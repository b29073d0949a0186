// Package expr is the expression language: it parses an expression, checks it
// against what a caller may see, and compiles it to SQL that means the same on
// SQLite and PostgreSQL.
//
// Users' text reaches SQL only as arguments. No compiled expression can raise
// an error that depends on a row, so none tells of a row that is hidden.
package expr
