package ddl

import (
	"slices"
	"strings"

	"cellarer/host/model"
)

// add puts a column after the others.
func (t *tableText) add(definition string) {
	at := slices.IndexFunc(t.parts, func(p *part) bool { return p.name.text == "" })
	if at < 0 {
		at = len(t.parts)
	}
	t.parts = slices.Insert(t.parts, at, &part{name: token{" ", definition}})
}

// remove takes away the clauses that pass a test, and the parts that are then empty.
func (t *tableText) remove(goes func(*part, clause) bool) {
	t.parts = slices.DeleteFunc(t.parts, func(p *part) bool {
		p.clauses = slices.DeleteFunc(p.clauses, func(c clause) bool { return goes(p, c) })
		return p.name.text == "" && len(p.clauses) == 0
	})
}

// unconstrain takes away the constraints of some kinds that are on exactly these
// columns, whether they stand with a column or after them all.
func (t *tableText) unconstrain(columns []string, kinds ...string) {
	t.remove(func(p *part, c clause) bool {
		return slices.Contains(kinds, c.kind) && slices.EqualFunc(p.subjects(c), columns, sameName)
	})
}

// subjects returns the columns that a clause other than a check is on.
func (p *part) subjects(c clause) (columns []string) {
	if p.name.text != "" {
		return []string{p.name.name()}
	}
	at := slices.IndexFunc(c.tokens, token.isGroup)
	if at < 0 {
		return nil
	}
	inside := c.tokens[at].inside()
	for i, t := range inside {
		if i == 0 || inside[i-1].text == "," {
			columns = append(columns, t.name())
		}
	}
	return columns
}

// append adds SQL to the end of a column's definition.
func (p *part) append(sql string) {
	if sql != "" {
		p.clauses = append(p.clauses, clause{tokens: []token{{" ", sql}}})
	}
}

// alter changes what an alteration does of a column's definition, and nothing else.
func (t *tableText) alter(a *alteration) {
	w, column, only := a.wanted, t.column(a.old.Name), []string{a.old.Name}
	if a.retyped {
		column.declared = []token{{" ", w.Native}}
	}
	if a.old.Required != w.Required {
		if t.unconstrain(only, notNullClause, nullClause); w.Required {
			column.append("NOT NULL")
		}
	}
	if a.redefaulted {
		if t.unconstrain(only, defaultClause); w.HasDefault {
			column.append("DEFAULT " + w.DeclaredDefault)
		}
	}
	if a.relinked {
		if t.unconstrain(only, referencesClause, foreignClause); w.Reference != nil {
			column.append(w.Reference.Declaration())
		}
	}
	for _, p := range t.parts {
		for i, c := range p.clauses {
			if a.rewired && (c.kind == referencesClause || c.kind == foreignClause) && slices.EqualFunc(p.subjects(c), only, sameName) {
				p.clauses[i].tokens = withReaction(c.tokens, w.Reference.OnDelete)
			}
		}
	}
}

// withReaction changes a foreign key's ON DELETE, and keeps the rest. It serves both engines.
func withReaction(tokens []token, reaction model.Reaction) []token {
	var kept []token
	for i := 0; i < len(tokens); i++ {
		if i+2 >= len(tokens) || !tokens[i].is("ON") || !tokens[i+1].is("DELETE") {
			kept = append(kept, tokens[i])
			continue
		}
		if i += 2; tokens[i].is("SET") || tokens[i].is("NO") {
			i++
		}
		if i+1 < len(tokens) && tokens[i+1].isGroup() {
			i++
		}
	}
	at := slices.IndexFunc(kept, func(t token) bool { return t.is("NOT") || t.is("DEFERRABLE") })
	if at < 0 {
		at = len(kept)
	}
	return slices.Insert(kept, at, token{text: reaction.OnDelete()})
}

func indexMentions(sql, column string) bool {
	tokens := tokenize(sql)
	return mentions(tokens[max(slices.IndexFunc(tokens, token.isGroup), 0):], column)
}

// mentions reports whether an expression or a list of columns has a column's name.
func mentions(tokens []token, column string) bool {
	for i, t := range tokens {
		switch {
		case t.isGroup():
			if mentions(t.inside(), column) {
				return true
			}
		case strings.HasPrefix(t.text, "'") || t.text == "" || !sameName(t.name(), column):
		case i+1 == len(tokens) || !tokens[i+1].isGroup() && tokens[i+1].text != ".": // it is no function's or table's
			return true
		}
	}
	return false
}

// drop takes out a column and the constraints that are on it alone. It returns what else needs the column.
func (t *tableText) drop(name string) (users []string) {
	column := t.column(name)
	t.parts = slices.DeleteFunc(t.parts, func(p *part) bool { return p == column })
	others := slices.DeleteFunc(slices.Clone(t.parts), func(p *part) bool { return p.name.text == "" })
	t.remove(func(p *part, c clause) bool {
		var goes bool
		body := c.tokens[max(slices.IndexFunc(c.tokens, token.isGroup), 0):]
		switch {
		case c.kind != checkClause && c.kind != generatedClause:
			goes = slices.ContainsFunc(p.subjects(c), func(subject string) bool { return sameName(subject, name) })
		case !mentions(body, name):
		case c.kind == generatedClause:
			users = append(users, "the generated column "+p.name.name())
		case slices.ContainsFunc(others, func(other *part) bool { return mentions(body, other.name.name()) }):
			users = append(users, "the constraint "+strings.TrimSpace(join(c.tokens)))
		default:
			goes = true
		}
		t.lostConstraint = t.lostConstraint || goes
		return goes
	})
	return users
}
