package ddl

import (
	"regexp"
	"strings"
)

// token is a word, a quoted text, a sign, or all that stands between a pair of parentheses, with them.
type token struct {
	// lead is the space and the comments before it.
	lead, text string
}

var (
	leadPattern  = regexp.MustCompile(`^(?s:[ \t\n\f\r]+|--[^\n]*|/\*.*?(?:\*/|$))*`)
	tokenPattern = regexp.MustCompile("^(?s:'(?:[^']|'')*'|\"(?:[^\"]|\"\")*\"|`(?:[^`]|``)*`|" + `\[[^]]*\]|[\w$[:^ascii:]]+|.)`)
)

// tokenize cuts SQLite's SQL so that nothing is lost. The last token has no text.
func tokenize(sql string) (tokens []token) {
	for {
		lead := leadPattern.FindString(sql)
		sql = sql[len(lead):]
		text := sql[:tokenSize(sql)]
		tokens, sql = append(tokens, token{lead, text}), sql[len(text):]
		if text == "" {
			return tokens
		}
	}
}

func tokenSize(sql string) (size int) {
	for depth := 0; ; size += len(leadPattern.FindString(sql[size:])) {
		text := tokenPattern.FindString(sql[size:])
		switch size += len(text); text {
		case "(":
			depth++
		case ")":
			depth--
		}
		if depth <= 0 || text == "" {
			return size
		}
	}
}

func join(tokens []token) string {
	var sql strings.Builder
	for _, t := range tokens {
		sql.WriteString(t.lead + t.text)
	}
	return sql.String()
}

func (t token) is(keyword string) bool { return sameName(t.text, keyword) }

func (t token) isGroup() bool {
	return strings.HasPrefix(t.text, "(") && strings.HasSuffix(t.text, ")")
}

// inside returns the tokens between a group's parentheses.
func (t token) inside() []token { return tokenize(t.text[1 : len(t.text)-1]) }

// name returns the token without its quotes.
func (t token) name() string {
	if len(t.text) < 2 || !strings.Contains("'\"`[", t.text[:1]) {
		return t.text
	}
	quote, inner := t.text[:1], t.text[1:len(t.text)-1]
	if quote == "[" {
		return inner
	}
	return strings.ReplaceAll(inner, quote+quote, quote)
}

// sameName compares as SQLite does, which knows the case of ASCII letters only.
func sameName(a, b string) bool {
	lower := func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}
	return len(a) == len(b) && strings.Map(lower, a) == strings.Map(lower, b)
}
