package expr

import (
	"slices"

	"cellarer/host/model"
	"cellarer/host/value"
)

// The limits of a text search.
const (
	MaxWords      = 32
	MaxWordLength = 200
)

// Searchable returns the properties of a type that a text search looks in.
func (s Schema) Searchable(t *model.EntityType) (properties []*model.Property) {
	for _, p := range t.Properties {
		if kind := p.Type.Kind; (kind == model.Text || kind == model.Any) && s.Shows(p) {
			properties = append(properties, p)
		}
	}
	return properties
}

// Matches returns the condition that each word of query begins a word in one
// of the row's texts, whatever their case and accents.
func (r *Row) Matches(query string) string {
	q, words := r.Query, value.Words(query)
	if len(words) == 0 {
		return q.invalid("to find punctuation, use contains() in a filter", "query has no letters or digits").sql
	}
	if len(words) > MaxWords || slices.ContainsFunc(words, func(word string) bool { return len(word) > MaxWordLength }) {
		return q.tooLarge("query has more than %d words, or one of more than %d bytes", MaxWords, MaxWordLength).sql
	}
	var texts []string
	for _, p := range r.Searchable(r.Type) {
		texts = append(texts, q.Pick(r.Stored(p), q.asText(r.Term(p)).sql))
	}
	conditions := make([]string, len(words))
	for i, word := range words {
		hasWord, places := q.wordTest(word), make([]string, len(texts))
		for j, text := range texts {
			places[j] = hasWord(text)
		}
		conditions[i] = Any(places...)
	}
	return All(conditions...)
}

func (q *Query) wordTest(word string) func(text string) string {
	if !q.postgres {
		bound := q.Text(word)
		return func(text string) string { return "cl_word(" + text + ", " + bound + ")" }
	}
	pattern, part := q.Text(value.WordPattern(word)), q.Text("%"+word+"%")
	// The pattern is slow. Text that is all ASCII needs it only if the word is somewhere in it.
	return func(text string) string {
		return "CASE WHEN lower(" + text + ` COLLATE "C") LIKE ` + part + " OR octet_length(" + text + ") <> length(" + text + ") OR " + bytesAreLetters +
			" THEN " + q.knowingCase(text) + " ~ " + pattern + " ELSE " + False + " END"
	}
}

// bytesAreLetters is true in a database whose encoding gives an accented letter one byte.
const bytesAreLetters = "(SELECT getdatabaseencoding() <> 'UTF8')"
