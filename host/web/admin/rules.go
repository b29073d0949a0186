package admin

import (
	"net/url"
	"slices"

	"cellarer/host/database"
	"cellarer/host/rights"
	"cellarer/host/web/page"
)

// rule is something that holds beside the grants, for some types or properties.
type rule struct {
	Name, Title, About string
	// On is what it holds for, and Off what it could.
	On, Off []subject
}

// subject is a property, or with none named a type.
type subject rights.PropertyName

func (s subject) String() string {
	if s.Property == "" {
		return s.Type
	}
	return s.Type + "." + s.Property
}

// Value carries both names through one field: either may hold a dot.
func (s subject) Value() string {
	return url.Values{"type": {s.Type}, "property": {s.Property}}.Encode()
}

func (r *rule) offer(s subject) {
	if !slices.Contains(r.On, s) {
		r.Off = append(r.Off, s)
	}
}

func (v *visit) rules(editor *database.Editor) error {
	reveal := &rule{Name: "reveal", Title: v.T("Revealed credentials"),
		About: v.T("A property that is named like a password or a token is masked for everyone, admins too, until it is revealed here.")}
	inherit := &rule{Name: "inherit", Title: v.T("Inherited shares"), About: v.T("An entity gets the shares of the parent that one of these references points to.")}
	forget := &rule{Name: "no_history", Title: v.T("Types without history"), About: v.T("Changes to these types are not recorded, and cannot be undone.")}
	for _, name := range editor.Policy.Revealed {
		reveal.On = append(reveal.On, subject(name))
	}
	for _, name := range editor.Policy.Parents {
		inherit.On = append(inherit.On, subject(name))
	}
	for _, name := range editor.Policy.WithoutHistory {
		forget.On = append(forget.On, subject{Type: name})
	}
	for _, t := range editor.Model.Types {
		forget.offer(subject{Type: t.Name})
		for _, p := range t.Properties {
			name := rights.PropertyName{Type: t.Name, Property: p.Name}
			if p.Credential {
				reveal.offer(subject(name))
			}
			if rights.CheckParents(editor.Model, []rights.PropertyName{name}) == nil {
				inherit.offer(subject(name))
			}
		}
	}
	return v.show("grants", "rules.html", v.T("Special rules"), nil, []*rule{reveal, inherit, forget})
}

func (v *visit) setRule(editor *database.Editor) error {
	names, err := url.ParseQuery(v.Field("subject"))
	if err != nil {
		return page.ErrNotFound
	}
	ctx, typeName, property, on := v.Context(), names.Get("type"), names.Get("property"), v.Field("remove") == ""
	switch v.Field("rule") {
	case "reveal":
		err = editor.Reveal(ctx, typeName, property, on)
	case "inherit":
		err = editor.Inherit(ctx, typeName, property, on)
	case "no_history":
		err = editor.KeepHistory(ctx, typeName, !on)
	default:
		return page.ErrNotFound
	}
	return v.Done(err, v.T("Saved."), v.path("rules"))
}
