// Package collections keeps the documentation that agents search: the embedded
// manual and the folders that a team has added. The catalog records each folder
// and who may read it, and holds a copy of its files, which one node keeps in step
// with the folder. Each node has an index in its home, which is opened on first use
// and is compared with that copy whenever it is used.
//
// It may import identity, audit, store and the knowledge index.
package collections
