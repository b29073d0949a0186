// Package sheet reads and writes the rows of CSV, TSV and XLSX files, streamed.
// It knows cells and their kinds, and nothing of headers or entities.
//
// Readers and writers are our own, because a transfer must not change data in
// silence. encoding/csv cannot tell empty text from no value, and either refuses
// 5" or lets an open quote swallow the file. Excelize's streaming reader does
// not say whether a cell is a number, a date or text, and takes damaged XML for
// the end of the sheet; its writer cuts long text and replaces control
// characters. The tests hold this package to both libraries.
package sheet
