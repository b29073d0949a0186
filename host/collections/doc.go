// Package collections keeps the documentation that agents search: the embedded
// manual and the folders that a team has added. The catalog records each folder
// and who may read it. Its index lies in the home folder, is opened on first use
// and is compared with the folder whenever it is used.
//
// It may import identity, audit, store and the knowledge index.
package collections
