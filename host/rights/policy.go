package rights

import (
	"slices"
	"strings"

	"cellarer/sdk/abi"
)

// GroupPrefix begins the name of a rights group, where a grant is given to one.
const GroupPrefix = "rights:"

// Policy is all that the admins of a database have said about rights. It is
// stored as JSON, and names types and properties as the model does.
type Policy struct {
	Grants      []Grant      `json:"grants"`
	Assignments []Assignment `json:"assignments"`
	// Revealed are properties that are named like credentials but are none.
	Revealed []PropertyName `json:"revealed"`
	// Parents are the references through which entities inherit shares.
	Parents []PropertyName `json:"parents"`
	// WithoutHistory are the types whose changes are not recorded.
	WithoutHistory []string `json:"without_history"`
}

// Grant gives actions on an entity type, or on all of them, to someone.
type Grant struct {
	Type string `json:"type"`
	// To is a user, group:NAME, signed_in, public or rights:NAME.
	To  string  `json:"to"`
	Can Actions `json:"can"`
	// Where is the row rule.
	Where    string   `json:"where,omitempty"`
	Hide     []string `json:"hide,omitempty"`
	Mask     []string `json:"mask,omitempty"`
	ReadOnly []string `json:"read_only,omitempty"`
	// Covers are the properties that those three lists named when a grant on all
	// types was given. A type that loses one of them loses the grant.
	Covers []PropertyName `json:"covers,omitempty"`
}

// Assignment gives the grants of a rights group to someone.
type Assignment struct {
	Group string `json:"group"`
	To    string `json:"to"`
}

// PropertyName names a property.
type PropertyName struct {
	Type     string `json:"type"`
	Property string `json:"property"`
}

func (n PropertyName) String() string { return n.Type + "." + n.Property }

// Is reports whether the name is that of a property, whatever the letter case.
func (n PropertyName) Is(typeName, property string) bool {
	return strings.EqualFold(n.Type, typeName) && strings.EqualFold(n.Property, property)
}

func (g Grant) String() string {
	text := g.Can.String() + " on " + g.Type + " to " + g.To
	for _, part := range [][2]string{
		{" where ", g.Where}, {", hiding ", strings.Join(g.Hide, ",")}, {", masking ", strings.Join(g.Mask, ",")}, {", read-only ", strings.Join(g.ReadOnly, ",")},
	} {
		if part[1] != "" {
			text += part[0] + part[1]
		}
	}
	return text
}

// Add adds a grant. It takes its actions away from earlier grants for the same
// type, person and rule, so that granting again with more hidden does hide it.
func (p *Policy) Add(grant Grant) {
	for i, have := range p.Grants {
		if have.Type == grant.Type && strings.EqualFold(have.To, grant.To) && have.Where == grant.Where {
			p.Grants[i].Can &^= grant.Can
		}
	}
	p.Grants = append(slices.DeleteFunc(p.Grants, func(g Grant) bool { return g.Can == 0 }), grant)
}

// Remove removes someone's grants on a type, or all of theirs for
// [abi.AllTypes], and returns how many there were.
func (p *Policy) Remove(typeName, from string) int {
	before := len(p.Grants)
	p.Grants = slices.DeleteFunc(p.Grants, func(g Grant) bool {
		return strings.EqualFold(g.To, from) && (typeName == abi.AllTypes || strings.EqualFold(g.Type, typeName))
	})
	return before - len(p.Grants)
}
