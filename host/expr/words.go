package expr

import (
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
	var texts []string
	for _, p := range r.Searchable(r.Type) {
		if q.postgres {
			texts = append(texts, q.knowingCase(q.asText(r.Term(p)).sql))
		} else {
			texts = append(texts, r.Stored(p))
		}
	}
	conditions := make([]string, len(words))
	for i, word := range words {
		if i == MaxWords || len(word) > MaxWordLength {
			return q.tooLarge("query has more than %d words, or one of more than %d bytes", MaxWords, MaxWordLength).sql
		}
		if q.postgres {
			word = value.WordPattern(word)
		}
		bound, places := q.Text(word), make([]string, len(texts))
		for j, text := range texts {
			places[j] = q.Pick("cl_word("+text+", "+bound+")", "("+text+" ~ "+bound+")")
		}
		conditions[i] = Any(places...)
	}
	return All(conditions...)
}
