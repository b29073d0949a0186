package entities

import (
	"context"
	"encoding/json"
	"slices"

	"cellarer/host/identity"
	"cellarer/host/model"
	"cellarer/host/plaintext"
	"cellarer/host/rights"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// mostReferrers is how many referring types a description names.
const mostReferrers = 100

// PropertyDescription is a property as a caller knows it.
type PropertyDescription struct {
	Name string `json:"name"`
	Type string `json:"type"`
	Wording

	References string `json:"references,omitempty"`
	// Inferred says that only its name makes the property a reference.
	Inferred     bool                   `json:"inferred,omitempty"`
	Scale        *int                   `json:"scale,omitempty"`
	Length       int                    `json:"max_length,omitempty"`
	Choices      []string               `json:"choices,omitempty"`
	ChoiceLabels map[string]model.Label `json:"choice_labels,omitempty"`
	List         bool                   `json:"list,omitempty"`
	Multilingual bool                   `json:"multilingual,omitempty"`
	Default      json.RawMessage        `json:"default,omitempty"`
	// Result is the type of a formula's value. Only admins are told the Formula, which may name what others do not see.
	Result  string `json:"result,omitempty"`
	Formula string `json:"formula,omitempty"`
	Key     bool   `json:"key,omitempty"`
	// Required says that a new entity must be given a value.
	Required bool `json:"required,omitempty"`
	Unique   bool `json:"unique,omitempty"`
	Computed bool `json:"computed,omitempty"`
	Masked   bool `json:"masked,omitempty"`
	// ReadOnly says that the caller may write the type, but not this property.
	ReadOnly bool `json:"read_only,omitempty"`
	// Problem says that the property is not as it was designed.
	Problem string `json:"problem,omitempty"`
}

type referrer struct {
	Type string `json:"type"`
	Via  string `json:"via"`
}

func (s *session) describe(p *model.Property) PropertyDescription {
	design := p.Design
	d := PropertyDescription{
		Name: p.Name, Type: string(p.PlainType()), Wording: wordingOf(p.Name, p.Description, &design.Element, longestDescription),
		Choices: p.Choices, List: p.Type.List, Multilingual: design.Multilingual, Key: slices.Contains(p.Owner.Key, p), Masked: !s.Shows(p),
		Required: p.Needed(), Computed: p.Computed || design.Type == model.CounterType,
	}
	d.Unique = !d.Key && p.Owner.IsUnique([]*model.Property{p})
	switch {
	case p.IsFormula():
		d.Result = p.Type.Kind.String()
	case p.Choices == nil && p.IsText():
		d.Length = p.Length
	}
	if p.Type.Kind == model.Decimal && p.Type.Scale != value.FreeScale {
		d.Scale = &p.Type.Scale
	}
	switch {
	case s.Follows(p.Reference):
		d.Type, d.References = string(model.ReferenceType), p.Reference.To.Name
		d.Inferred = p.Reference.Inferred && design.Type != model.ReferenceType
	case s.FollowsItems(p):
		d.Type, d.References = string(model.ReferenceType), p.Items.Name
	}
	return d
}

// describeFully adds what a summary has no room for.
func (s *session) describeFully(p *model.Property) PropertyDescription {
	d := s.describe(p)
	for _, choice := range p.Design.Choices {
		if len(choice.Label) > 0 {
			put(&d.ChoiceLabels, choice.Value, choice.Label)
		}
	}
	if s.Shows(p) && len(p.Design.Default) <= longestDescription {
		d.Default = p.Design.Default
	}
	if writing := s.can(p.Owner) & (rights.Create | rights.Update); writing != 0 && !d.Computed {
		_, barred := s.view.Allows(writing, p.Owner, []*model.Property{p})
		d.ReadOnly = barred != nil
	}
	if p.Broken != "" {
		d.Problem = "it cannot be worked out any more, and is null"
	}
	if s.seesAll() {
		d.Formula = plaintext.Clip(p.Design.Formula, longestDescription)
		for _, misfit := range s.Model.Misfits {
			if misfit.Kind == "property" && misfit.ID == p.Design.ID() {
				d.Problem = misfit.Problem
			}
		}
	}
	if len(appendValue(nil, d.ChoiceLabels)) > listRoom/2 { // label() still gives each
		d.ChoiceLabels = nil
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
	for _, p := range t.ListReferrers {
		if session.FollowsItems(p) && len(referrers) < mostReferrers {
			referrers = append(referrers, referrer{p.Owner.Name, p.Name})
		}
	}
	head := appendValue(nil, struct {
		typeSummary
		Key          []string   `json:"key"`
		Can          []string   `json:"can"`
		ReferencedBy []referrer `json:"referenced_by"`
	}{summaryOf(t, longestDescription), model.Names(t.Key), session.can(t).Names(), referrers})
	properties := session.Properties(t)
	skip := min(max(args.Skip, 0), len(properties))
	list := &page{text: append(head[:len(head)-1], `,"properties":[`...), limit: len(properties)}
	for _, p := range properties[skip:] {
		list.addValue(session.describeFully(p))
	}
	if list.endList(); list.more {
		list.number("next_skip", skip+list.items)
	}
	return list.end("there are more properties; repeat the call with skip set to next_skip"), nil
}
