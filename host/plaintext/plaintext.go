// Package plaintext cuts and splits the text that people read and type. It imports nothing of ours.
package plaintext

import "strings"

// Shorten cuts a text after so many characters, and marks the cut with an ellipsis.
func Shorten(text string, characters int) string {
	for at := range text {
		if characters--; characters < 0 {
			return text[:at] + "…"
		}
	}
	return text
}

// Clip is Shorten for a bound in bytes. It cuts no character in two.
func Clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:size], "") + "…"
}

// Split returns the items of a list that any of some characters part, without
// the space around them and without empty ones. It never returns nil.
func Split(list, separators string) []string {
	items := []string{}
	for item := range strings.FieldsFuncSeq(list, func(c rune) bool { return strings.ContainsRune(separators, c) }) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}
