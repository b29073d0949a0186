// Package knowledge finds the section of a documentation folder that answers a
// question, in any language and with no setting for each.
//
// [Parse] cuts Markdown, MDX, HTML and plain text into sections. An [Index]
// keeps them on disk and follows a folder with [Index.Sync]. [Search] ranks the
// sections of one or more indexes as if they were one.
//
// An index is a set of bleve segments, which never change once written, and a
// manifest that names them with their checksums. So any number of processes may
// read it while one writes, and an index that is damaged or of another format
// is seen to be so, counts as empty and is filled again.
//
// A search has two passes. The first reads the postings of the query's stems
// and prefixes and keeps a few dozen candidates. The second scores those by
// BM25 over stems, prefixes, word pairs and letter groups, and then favours the
// ones that share their vocabulary with the best.
//
// The package imports nothing else of Cellarer.
package knowledge
