// Package ddl changes a source's tables so that they hold a design: it makes and
// drops types, properties and indexes, converts stored values, and counts what
// that would lose. It knows nothing of write_model's items, and stores no design.
package ddl
