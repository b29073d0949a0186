package expr

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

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
		if p.IsText() && s.Shows(p) {
			properties = append(properties, p)
		}
	}
	return properties
}

// SearchTexts returns the SQL of the texts that a search looks in, one for each searchable property.
func (r *Row) SearchTexts() (texts []string) {
	for _, p := range r.Searchable(r.Type) {
		texts = append(texts, r.searchText(p))
	}
	return texts
}

// searchText has every item of a list and every language of a text, and no tags of a rich one.
func (r *Row) searchText(p *model.Property) (sql string) {
	q := r.Query
	switch {
	case q.postgres && p.Design.Multilingual: // no escape in JSON stands for a letter
		sql = "regexp_replace(jsonb_path_query_array(" + r.Term(p).texts + `, '$.*')::text, '\\(u....|.)', ' ', 'g')`
	case q.postgres:
		sql = q.asText(r.Term(p)).sql
	case p.Design.Multilingual || p.Type.List:
		sql = "(SELECT group_concat(value, ' ') FROM json_each(" + validJSON(r.Stored(p)) + "))"
	default:
		sql = r.Stored(p)
	}
	if p.Design.Type == model.RichTextType {
		return q.Pick("cl_without_tags("+sql+")", "regexp_replace("+sql+", '"+value.TagPattern+"', ' ', 'g')")
	}
	return sql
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
	texts := r.SearchTexts()
	conditions := make([]string, len(words))
	for i, word := range words {
		conditions[i] = r.anyHasWord(texts, word)
	}
	return All(conditions...)
}

// textsInCall keeps a call within the arguments that SQLite allows.
const textsInCall = 100

func (r *Row) anyHasWord(texts []string, word string) string {
	q := r.Query
	var places []string
	if q.postgres {
		pattern, plain, letters := q.Text(value.WordPattern(word)), q.Text(word), q.Integer(int64(utf8.RuneCountInString(word)))
		for i, p := range r.Searchable(r.Type) {
			place := "(" + q.knowingCase(texts[i]) + " ~ " + pattern + ")"
			if texts[i] == r.Alias+"."+p.Column && q.model.UTF8 {
				// IS TRUE keeps the planner from putting the pattern first, which it takes for the cheaper.
				place = "(" + All(mayHaveWord(texts[i], plain, letters), place) + " IS TRUE)"
			}
			places = append(places, place)
		}
		return Any(places...)
	}
	for some := range slices.Chunk(texts, textsInCall) {
		places = append(places, "cl_has_word("+q.Text(word)+", "+strings.Join(some, ", ")+")")
	}
	return Any(places...)
}

// mayHaveWord spares most rows PostgreSQL's regular expressions. A text must be long enough, and one in
// ASCII must hold the very letters of the word. Escaping lengthens any other, and is the quickest way to tell.
func mayHaveWord(column, word, letters string) string {
	return fmt.Sprintf(`(octet_length(%[1]s) >= %[3]s AND `+
		`(octet_length(encode(textsend(%[1]s), 'escape')) > octet_length(%[1]s) OR strpos(lower(%[1]s COLLATE "C"), %[2]s) > 0))`, column, word, letters)
}
