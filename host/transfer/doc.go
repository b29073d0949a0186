// Package transfer imports CSV, TSV and XLSX files as entities, and exports
// entities as such files. Memory does not grow with the number of rows.
//
// An import reads its file twice. The first reading finds the header, each
// column's type and how it spells numbers and dates, and stops at what is
// ambiguous. The second hands the rows to package entities, which writes them
// in one transaction.
package transfer
