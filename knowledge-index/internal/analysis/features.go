package analysis

import "unicode/utf8"

// Feature is the hash of something that a query and a passage can have in
// common. It is never zero.
type Feature uint32

// Kind says what a feature is the hash of.
type Kind uint8

// The kinds of feature.
const (
	Stem   Kind = iota + 1 // a term
	Prefix                 // what Term.Prefix gives
	Root                   // the first five letters of a word
	Pair                   // two neighbouring words, in either order
	Gram                   // four neighbouring letters of a word, or three at its edge
	Stop                   // a stop word
)

const (
	rootLetters = 5
	kindShift   = 29
	// The constants of the FNV-1a hash, and 2^64 divided by the golden ratio.
	hashBasis, hashPrime, hashSpread = 14695981039346656037, 1099511628211, 0x9e3779b97f4a7c15
)

// Kind returns what the feature is the hash of.
func (f Feature) Kind() Kind { return Kind(f >> kindShift) }

func feature(kind Kind, hash uint64) Feature {
	return Feature(kind)<<kindShift | Feature(hash*hashSpread>>(64-kindShift))
}

// Features appends to dst every feature of the terms that Encode wrote, as
// often as it occurs, and also returns the number of words.
func Features(dst []Feature, encoded []byte) (features []Feature, words int) {
	var previous uint64
	for start := 0; start < len(encoded); {
		role, rest := Role(encoded[start]), encoded[start+1:]
		var length int
		if role == Word {
			var hash uint64
			dst, hash, length = wordFeatures(dst, rest)
			if words++; words > 1 {
				dst = append(dst, feature(Pair, previous+hash))
			}
			previous = hash
		} else {
			for length < len(rest) && rest[length] > ' ' {
				length++
			}
			kind := Stem
			if role == StopWord {
				kind = Stop
			}
			dst = append(dst, feature(kind, hashOf(rest[:length])))
		}
		start += 1 + length
	}
	return dst, words
}

// wordFeatures takes the word that encoded begins with. It runs for every word of
// every candidate of a search, so it finds its end and makes all hashes in one pass.
func wordFeatures(dst []Feature, encoded []byte) (features []Feature, hash uint64, length int) {
	const edge = ' '
	var prefix, root uint64
	var prefixEnded bool
	hash = hashBasis
	window := uint64(edge) // the last four letters, 16 bits each
	for letters := 1; length < len(encoded) && encoded[length] > ' '; letters++ {
		r, size := utf8.DecodeRune(encoded[length:])
		length += size
		hash = (hash ^ uint64(r)) * hashPrime
		window = window<<16 | uint64(uint16(r))
		if letters >= 3 {
			dst = append(dst, feature(Gram, window))
		}
		if !prefixEnded {
			prefix, prefixEnded = hash, endsPrefix(letters, r)
		}
		if letters <= rootLetters {
			root = hash
		}
	}
	return append(dst, feature(Gram, window<<16|edge), feature(Stem, hash), feature(Prefix, prefix), feature(Root, root)), hash, length
}

func hashOf(stem []byte) uint64 {
	hash := uint64(hashBasis)
	for _, r := range string(stem) {
		hash = (hash ^ uint64(r)) * hashPrime
	}
	return hash
}

// FeatureOf returns the feature that stands for a stem, a prefix or a stop word.
func FeatureOf(kind Kind, text string) Feature { return feature(kind, hashOf([]byte(text))) }
