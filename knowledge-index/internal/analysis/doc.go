// Package analysis turns text into the terms that are indexed and the features
// that are ranked. It is told nothing of a text's language: English stemming
// does little harm elsewhere, and prefixes and letter groups stand in for the
// stemmers that other languages lack.
//
// A change to what it produces needs a new index format in package knowledge.
package analysis
