package textindex

import (
	"fmt"
	"strings"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/store"
)

// The index is a GIN index on a function of the texts, which needs no extension.
// PostgreSQL's own parser would keep addresses and numbers whole, and miss the
// words in them. A search's words go through the same function, so the two need
// only agree with each other.

// wordsFunction never changes its meaning: indexes that exist rely on it.
const wordsFunction = model.StatePrefix + "words"

// oversize is the only word of a text that a tsvector could not hold. Every search asks for it too.
const oversize = "!"

// wordsSource takes the function's name, a collation that knows all letters, and [oversize].
// The cost makes the planner prefer the index to calling the function.
const wordsSource = `CREATE OR REPLACE FUNCTION %[1]s(words text) RETURNS tsvector
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE COST 1000 AS $$
BEGIN
	IF octet_length(words) > 200000 THEN
		RETURN array_to_tsvector(ARRAY['%[3]s']);
	ELSIF octet_length(words) = length(words) THEN
		words := regexp_replace(upper(words COLLATE "C"), '[^A-Z0-9 ]+', ' ', 'g');
	ELSE
		words := regexp_replace(normalize(words, NFD) COLLATE "C", '[\u0300-\u036f]+', '', 'g');
		words := regexp_replace(translate(upper(lower(words COLLATE %[2]s)), 'ŁØĐĦŦ', 'LODHT'), '[^[:alnum:] ]+', ' ', 'g');
	END IF;
	IF length(words) > 200 THEN
		words := regexp_replace(words COLLATE "C", '([^ ]{32})[^ ]+', '\1', 'g');
	END IF;
	RETURN array_to_tsvector(array_remove(string_to_array(words COLLATE "C", ' '), ''));
END $$`

// spellFunction casts an enum or a list to text, which an index may not do by itself, as an
// enum's values can be renamed. An index's signature holds them, so it is then not used.
const (
	spellFunction = model.StatePrefix + "spell"
	spellSource   = `CREATE OR REPLACE FUNCTION %s(anyelement) RETURNS text LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS 'BEGIN RETURN $1::text; END'`
)

// longestWord is where wordsSource may cut a word.
const longestWord = 32

// inSchemaOf qualifies a name with the schema of a type's table.
func inSchemaOf(t *model.EntityType, name string) string {
	quoted := false
	for i, c := range t.Table {
		if quoted = quoted != (c == '"'); c == '.' && !quoted {
			return t.Table[:i+1] + store.Quote(name)
		}
	}
	return store.Quote(name)
}

// postgresWords returns SQL for the words of the row that it gives.
func postgresWords(m *model.Model, t *model.EntityType) (*expr.Row, string) {
	row, texts := texts(m, t)
	for i, p := range Properties(t) {
		if p.Foreign || p.Type.List {
			texts[i] = inSchemaOf(t, spellFunction) + "(" + row.Stored(p) + ")"
		}
	}
	return row, inSchemaOf(t, wordsFunction) + "(" + joined(texts) + ` COLLATE "C")`
}

func createPostgres(m *model.Model, t *model.EntityType) []string {
	row, words := postgresWords(m, t)
	return []string{
		// This fails in a database that is not in UTF-8, where the function would fail later writes.
		"SELECT normalize('')",
		fmt.Sprintf(wordsSource, inSchemaOf(t, wordsFunction), m.Collation, oversize),
		fmt.Sprintf(spellSource, inSchemaOf(t, spellFunction)),
		fmt.Sprintf("CREATE INDEX %s ON %s USING gin (%s)", Name(t), t.Table, unqualified(words, row.Alias)),
		fmt.Sprintf("COMMENT ON INDEX %s IS '%s'", inSchemaOf(t, Name(t)), Signature(m, t)),
	}
}

// unqualified takes an alias off the columns in sql, and leaves what is inside quoted names.
func unqualified(sql, alias string) string {
	parts := strings.Split(sql, `"`)
	for i := 0; i < len(parts); i += 2 {
		parts[i] = strings.TrimSuffix(parts[i], alias+".")
	}
	return strings.Join(parts, `"`)
}

// postgresCandidates returns SQL for an array with the places of the rows which may have the words,
// and SQL for those words as the index would hold them. limit is a clause that may bound the array.
//
// The words reach the scan from an outer query. The planner cannot see them there, and so never takes
// a scan for cheaper than the index. Nor can it start workers, which takes longer than the whole search.
func postgresCandidates(q *expr.Query, m *model.Model, t *model.EntityType, words []string, limit string) (candidates, wanted string) {
	row, indexed := postgresWords(m, t)
	wanted = inSchemaOf(t, wordsFunction) + "(" + q.Text(strings.Join(words, " ")) + ")"
	return fmt.Sprintf(`(SELECT ARRAY(SELECT ctid FROM %s WHERE %s @@ sought.query%s)
		FROM (SELECT ('''%s'' | ' || string_agg('''' || left(word, %d) || ''':*', ' & '))::tsquery FROM unnest(tsvector_to_array(%s)) word) sought(query))::tid[]`,
		row.Tables(), indexed, limit, oversize, longestWord, wanted), wanted
}
