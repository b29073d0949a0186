package toolschema

import (
	"slices"
	"strings"
)

// synonyms are words that different APIs use for one thing. A model that has
// not read the schema reaches for any of them, and spelling is no guide:
// `insert` is nearer to `upsert` than to `create`.
var synonyms = [][]string{
	{"filter", "where", "condition"},
	{"props", "select", "fields", "columns", "properties"},
	{"sort", "order", "order_by"},
	{"skip", "offset"},
	{"limit", "top", "take", "page_size"},
	{"query", "search", "q"},
	{"measures", "aggregates", "metrics"},
	{"type", "table", "entity", "name"},
	{"values", "data", "fields", "properties"},
	{"op", "action", "operation"},
	{"create", "insert", "add"},
	{"delete", "remove"},
}

// synonym returns the choice that means the same as given.
func synonym(given string, choices []string) (string, bool) {
	for _, words := range synonyms {
		if !slices.Contains(words, strings.ToLower(given)) {
			continue
		}
		if at := slices.IndexFunc(words, func(word string) bool { return slices.Contains(choices, word) }); at >= 0 {
			return words[at], true
		}
	}
	return "", false
}
