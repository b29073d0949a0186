package value

import "regexp"

// TagPattern matches a tag of HTML, in Go and in PostgreSQL.
const TagPattern = `</?[A-Za-z][^<>]*>`

var tag = regexp.MustCompile(TagPattern)

// WithoutTags returns a rich text with a space for each of its tags.
func WithoutTags(text string) string { return tag.ReplaceAllLiteralString(text, " ") }
