package expr

import (
	"cmp"
	"strings"
)

// asJSONB casts PostgreSQL's json, which may hold what jsonb refuses: U+0000,
// half a surrogate pair, a vast number. Such a document is null.
func asJSONB(document string) string {
	const soundString = `"(?:[^"\\]|\\[^u]|\\u(?!0000|[dD][89a-fA-F])|\\u[dD][89abAB]..\\u[dD][c-fC-F])*"`
	return "CASE WHEN regexp_replace(" + document + "::text, '" + soundString + `', '', 'g') !~ '"|[eE][-+]?[0-9]{4}|[0-9]{255}' THEN ` + document + "::jsonb END"
}

// member reads into a JSON value, and gives what it finds as text.
func (q *Query) member(document Term, keys []string) Term {
	document.sql = cmp.Or(document.texts, document.sql)
	if q.postgres {
		sql := document.sql
		for _, key := range keys {
			sql += " -> " + q.text(key).sql
		}
		return Term{Type: textType, sql: "(" + sql + " #>> '{}')"}
	}
	d, p := validJSON(document.sql), q.Text(JSONPath(keys...))
	return Term{Type: textType, sql: "CASE json_type(" + d + ", " + p + ") WHEN 'text' THEN " + d + " ->> " + p + " WHEN 'null' THEN NULL ELSE " + d + " -> " + p + " END"}
}

// validJSON keeps SQLite's JSON functions from failing on what is no JSON.
func validJSON(sql string) string { return "CASE WHEN json_valid(" + sql + ") THEN " + sql + " END" }

// Member returns SQL for a member of a JSON value, as text.
func (q *Query) Member(document Term, key string) string {
	return q.member(document, []string{key}).sql
}

// JSONPath returns the path by which SQLite finds a member of a JSON document.
func JSONPath(keys ...string) string {
	path := "$"
	for _, key := range keys {
		path += `."` + strings.NewReplacer(`\`, `\\`, `"`, `\u0022`).Replace(key) + `"`
	}
	return path
}
