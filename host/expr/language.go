package expr

import (
	"cmp"

	"cellarer/host/model"
)

func (q *Query) languageOf(t Term) string {
	if !t.constant || !model.IsLanguage(t.literal.Text) {
		q.invalid("write it as 'cs' or 'pt-BR'", "a language is a literal or a parameter that names one")
	}
	return t.literal.Text
}

// inLanguage returns a multilingual text in a language, or else in the default
// one, or else in its first. document is SQL for the object of its texts.
func (q *Query) inLanguage(document, language string) Term {
	texts, valid := Term{sql: document}, validJSON(document)
	// PostgreSQL keeps an object's keys by their length, and then by their bytes.
	sql := q.Pick("(SELECT cl_text(value) FROM json_each("+valid+") ORDER BY length(key), key LIMIT 1)", "(jsonb_path_query_first("+document+", '$.*') #>> '{}')")
	sql = q.member(texts, []string{model.DefaultLanguage}).sql + ", " + sql
	if cmp.Or(language, model.DefaultLanguage) != model.DefaultLanguage {
		sql = q.member(texts, []string{language}).sql + ", " + sql
	}
	return Term{Type: textType, sql: "coalesce(" + sql + ")", texts: document}
}

// spelled compiles text(value) and text(multilingual, language).
func (q *Query) spelled(args []Term) Term {
	if len(args) == 2 {
		if language := q.languageOf(args[1]); args[0].texts != "" {
			return q.inLanguage(args[0].texts, language)
		}
	}
	t := q.as(args[0], model.Text)
	t.texts = ""
	return t
}
