package ddl

import (
	"errors"
	"slices"
	"strings"
)

// SQLite knows a table only by the text that made it. To keep all that Cellarer
// has no word for, that text is edited, and never written anew.

// tableText is a CREATE TABLE statement.
type tableText struct {
	head, tail string
	// parts are what stands between its commas: the columns, and then the table's constraints.
	parts []*part
	// lostConstraint says that dropping a column took a constraint that stood elsewhere with it.
	lostConstraint bool
}

// part is a column's definition, or constraints of the table.
type part struct {
	// name is empty if the part is no column.
	name     token
	declared []token
	clauses  []clause
	// end is the space before the next comma.
	end string
}

// clause is one constraint, with its name if it has one.
type clause struct {
	// kind is the keyword that it begins with.
	kind   string
	tokens []token
}

// The kinds of clause that are looked for.
const (
	notNullClause    = "NOT"
	nullClause       = "NULL"
	defaultClause    = "DEFAULT"
	uniqueClause     = "UNIQUE"
	referencesClause = "REFERENCES"
	foreignClause    = "FOREIGN"
	checkClause      = "CHECK"
	generatedClause  = "AS"
)

var errNoColumns = errors.New("the table's definition has no list of columns")

func parseTable(sql string) (*tableText, error) {
	tokens := tokenize(sql)
	at := slices.IndexFunc(tokens, token.isGroup)
	if at < 0 {
		return nil, errNoColumns
	}
	table := &tableText{head: join(tokens[:at]) + tokens[at].lead + "(", tail: ")" + join(tokens[at+1:])}
	inside, start := tokens[at].inside(), 0
	for i, t := range inside {
		if t.text != "," && t.text != "" {
			continue
		}
		if i == start {
			return nil, errNoColumns
		}
		table.parts, start = append(table.parts, parsePart(inside[start:i], t.lead)), i+1
	}
	return table, nil
}

func parsePart(tokens []token, end string) *part {
	p := &part{end: end}
	if !slices.ContainsFunc([]string{"CONSTRAINT", "PRIMARY", uniqueClause, checkClause, foreignClause}, tokens[0].is) {
		p.name, tokens = tokens[0], tokens[1:]
	}
	for i, t := range tokens {
		kind, last := clauseAt(tokens, i), len(p.clauses)-1
		switch {
		case kind == "" && last < 0:
			p.declared = append(p.declared, t)
			continue
		case kind == "", kind == referencesClause && p.name.text == "" && last >= 0:
		case last >= 0 && p.clauses[last].kind == "CONSTRAINT":
			p.clauses[last].kind = kind
		default:
			p.clauses, last = append(p.clauses, clause{kind: kind}), last+1
		}
		p.clauses[last].tokens = append(p.clauses[last].tokens, t)
	}
	return p
}

var clauseKinds = []string{"CONSTRAINT", "PRIMARY", "COLLATE", notNullClause, nullClause, defaultClause, uniqueClause, referencesClause, foreignClause, checkClause, generatedClause}

// clauseAt returns the kind of clause that a token begins, if it begins one.
func clauseAt(tokens []token, i int) string {
	var before, after token
	if i > 0 {
		before = tokens[i-1]
	}
	if i+1 < len(tokens) {
		after = tokens[i+1]
	}
	t := tokens[i]
	switch {
	case t.is("GENERATED") && after.is("ALWAYS"):
		return generatedClause
	case t.is("NOT") && !after.is("NULL"), t.is("AS") && before.is("ALWAYS"), before.is("SET"),
		t.is("NULL") && (before.is("NOT") || before.text == "-" || before.text == "+" || before.is("DEFAULT") && clauseAt(tokens, i-1) != ""):
		return ""
	}
	if at := slices.IndexFunc(clauseKinds, t.is); at >= 0 {
		return clauseKinds[at]
	}
	return ""
}

func (t *tableText) String() string {
	parts := make([]string, len(t.parts))
	for i, p := range t.parts {
		parts[i] = p.name.lead + p.name.text + join(p.declared)
		for _, c := range p.clauses {
			parts[i] += join(c.tokens)
		}
		parts[i] += p.end
	}
	return t.head + strings.Join(parts, ",") + t.tail
}

func (t *tableText) column(name string) *part {
	for _, p := range t.parts {
		if p.name.text != "" && sameName(p.name.name(), name) {
			return p
		}
	}
	return nil
}
