package entities

import (
	"context"
	"encoding/json"
	"slices"

	"cellarer/host/identity"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// mostReferrers is how many referring types a description names.
const mostReferrers = 100

// PropertyDescription is a property as a caller knows it.
type PropertyDescription struct {
	Name        string `json:"name"`
	Type        string `json:"type"`
	Label       string `json:"label"`
	Description string `json:"description,omitempty"`
	References  string `json:"references,omitempty"`
	// Inferred says that only its name makes the property a reference.
	Inferred bool     `json:"inferred,omitempty"`
	Scale    *int     `json:"scale,omitempty"`
	Length   int      `json:"max_length,omitempty"`
	Choices  []string `json:"choices,omitempty"`
	List     bool     `json:"list,omitempty"`
	Key      bool     `json:"key,omitempty"`
	// Required says that a new entity must be given a value.
	Required bool `json:"required,omitempty"`
	Unique   bool `json:"unique,omitempty"`
	Computed bool `json:"computed,omitempty"`
	Masked   bool `json:"masked,omitempty"`
}

type referrer struct {
	Type string `json:"type"`
	Via  string `json:"via"`
}

func (s *session) describe(p *model.Property) PropertyDescription {
	d := PropertyDescription{
		Name: p.Name, Type: p.Type.Kind.String(), Label: model.Humanize(p.Name), Description: shorten(p.Description, 1000),
		Choices: p.Choices, List: p.Type.List, Key: slices.Contains(p.Owner.Key, p), Masked: !s.Shows(p),
		Required: p.Needed(), Computed: p.Computed,
	}
	d.Unique = !d.Key && p.Owner.IsUnique([]*model.Property{p})
	switch {
	case p.Choices != nil:
		d.Type = "choice"
	case p.Type.Kind == model.Text:
		d.Length = p.Length
	case p.Type.Kind == model.Decimal && p.Type.Scale != value.FreeScale:
		d.Scale = &p.Type.Scale
	}
	if s.Follows(p.Reference) {
		d.Type, d.References, d.Inferred = "reference", p.Reference.To.Name, p.Reference.Inferred
	}
	return d
}

// can returns what the caller may do to some entities of a type, with this token and in this database.
func (s *session) can(t *model.EntityType) rights.Actions {
	can := s.view.Can(t)
	if !s.record.TakesWrites() || !s.Caller.Scopes.Has(identity.ScopeWrite) || checkWritable(t) != nil {
		can &= rights.Read
	}
	return can
}

// GetType is get_entity_type.
func (s *Service) GetType(ctx context.Context, agent Agent, args *abi.GetType) (json.RawMessage, error) {
	agent.Reach.Write = agent.Reach.Read // to describe the person's rights, not this tool's
	session, err := s.current(ctx, agent)
	if err != nil {
		return nil, err
	}
	t, missing := session.Type(args.Name)
	if missing != nil {
		return nil, missing
	}
	referrers := []referrer{}
	for _, r := range t.AllReferrers() {
		if session.Follows(r) && len(referrers) < mostReferrers {
			referrers = append(referrers, referrer{r.From.Name, r.Properties[len(r.Properties)-1].Name})
		}
	}
	head := appendValue(nil, struct {
		typeSummary
		Key          []string   `json:"key"`
		Can          []string   `json:"can"`
		ReferencedBy []referrer `json:"referenced_by"`
	}{summaryOf(t), model.Names(t.Key), session.can(t).Names(), referrers})
	properties := session.Properties(t)
	skip := min(max(args.Skip, 0), len(properties))
	list := &page{text: append(head[:len(head)-1], `,"properties":[`...), limit: len(properties)}
	for _, p := range properties[skip:] {
		list.addValue(session.describe(p))
	}
	if list.endList(); list.more {
		list.number("next_skip", skip+list.items)
	}
	return list.end("there are more properties; repeat the call with skip set to next_skip"), nil
}
