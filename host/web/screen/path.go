package screen

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"cellarer/host/web/page"
)

// PrefillPrefix begins the query parameters that give a new entity's first values.
const PrefillPrefix = "set."

// reserved are the words that mean something else where a path has an id.
var reserved = []string{"new", "choices", "export", "import", ".", ".."}

// escape spells a name or an id so that it stays one segment of a path. Percent
// signs do not do for that: browsers resolve %2E%2E, and proxies decode %2F.
// So such bytes are written ~2F, and empty text is a lone ~.
func escape(name string) string {
	if name == "" {
		return "~"
	}
	var escaped strings.Builder
	for i, b := range []byte(name) {
		if b < ' ' || strings.IndexByte(`/\~%`, b) >= 0 || i == 0 && slices.Contains(reserved, name) {
			fmt.Fprintf(&escaped, "~%02X", b)
		} else {
			escaped.WriteByte(b)
		}
	}
	return escaped.String()
}

func unescape(segment string) string {
	if segment == "~" {
		return ""
	}
	var name strings.Builder
	for i := 0; i < len(segment); i++ {
		b := segment[i]
		if b == '~' && i+2 < len(segment) {
			if code, err := strconv.ParseUint(segment[i+1:i+3], 16, 8); err == nil {
				b, i = byte(code), i+2
			}
		}
		name.WriteByte(b)
	}
	return name.String()
}

// Name returns the name or the id that a variable of the route holds.
func (v *Visit) Name(variable string) string { return unescape(v.Var(variable)) }

// HomePath leads to the database's first page.
func (v *Visit) HomePath() string { return page.Path(v.Caller.Database) }

// Path leads to something that has a name, in a part of the database's pages.
func (v *Visit) Path(part string, names ...string) string {
	segments := []string{v.Caller.Database, part}
	for _, name := range names {
		segments = append(segments, escape(name))
	}
	return page.Path(segments...)
}

// PagePath leads to a view page.
func (v *Visit) PagePath(name string) string { return v.Path("pages", name) }

// TypePath leads to a type's table.
func (v *Visit) TypePath(entityType string) string { return v.Path("types", entityType) }

// EntityPath leads to an entity, in its type's first form.
func (v *Visit) EntityPath(entityType string, id any) string {
	return v.Path("types", entityType, Spell(id))
}

// NewPath leads to a form for a new entity. One that is given some of its
// values leads back to this page once it is saved.
func (v *Visit) NewPath(entityType string, prefill map[string]any) string {
	path := v.TypePath(entityType) + "/new"
	if len(prefill) == 0 {
		return path
	}
	query := url.Values{"next": {v.URL.RequestURI()}}
	for name, value := range prefill {
		query.Set(PrefillPrefix+name, Spell(value))
	}
	return path + "?" + query.Encode()
}
