package modelling

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cellarer/host/exactjson"
	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/queries"
	"cellarer/host/rights"
	"cellarer/sdk/abi"
)

// largestItem lets get_model give back whatever was written.
const largestItem = 45_000

// check refuses what the call wrote wrongly, and then what it broke. What was
// broken before, as by another program's change of the schema, stands in no other change's way.
func (w *work) check(ctx context.Context, m *model.Model, policyBefore *rights.Policy) error {
	after := newSurvey(m, w.policy)
	problems, own := after.problems(), map[model.PartKey]error{}
	for _, p := range problems {
		if p.grant == "" {
			own[p.key] = p.err
		}
	}
	if err := each(w.items, func(it *item) error { return cmp.Or(w.checkItem(ctx, after, it), own[it.key()]) }); err != nil {
		return err
	}
	if err := w.checkCredentials(after); err != nil || len(problems) == 0 {
		return err
	}
	before := newSurvey(w.before, policyBefore)
	old := map[[2]string]bool{}
	for _, p := range before.problems() {
		old[p.identity()] = true
	}
	if problems = slices.DeleteFunc(problems, func(p problem) bool { return old[p.identity()] }); len(problems) == 0 {
		return nil
	}
	return w.wouldBreak(before, problems)
}

// checkItem demands what only something that is being written must meet.
func (w *work) checkItem(ctx context.Context, s *survey, it *item) error {
	part := s.parts.Get(it.key())
	if part == nil { // an index, or deleted
		return nil
	}
	if size := len(exactjson.Encode(described(part))); size > largestItem {
		return abi.Errorf(abi.CodeLimit, "it has %d bytes", size).WithHint("an item has %d at most, images aside; split it", largestItem)
	}
	switch part := part.(type) {
	case *model.Script:
		return w.service.CheckScript(ctx, s.model, part)
	case *model.RightsGroup:
		if it.set["grants"] != nil {
			return within("grants", s.settleGrants(part.Name))
		}
	case *model.TypeDesign:
		return refuseCredentials(s.compiler(s.entityType(part.Name), "title", part.Title))
	case *model.PropertyDesign:
		return refuseCredentials(s.compiler(s.entityType(part.EntityType), "formula", part.Formula))
	}
	return nil
}

var errCredential = abi.Errorf(abi.CodeForbidden, "it reads a property that is masked as a credential").
	WithHint("leave that out; if it is none, a person says so with `cellarer rights reveal`")

func refuseCredentials(compile func(expr.Sight) error) error {
	if compile != nil && compile(withoutCredentials) != nil && compile(expr.Everything{}) == nil {
		return errCredential
	}
	return nil
}

// settleGrants checks a rights group's grants, and puts them as they are to be stored.
func (s *survey) settleGrants(group string) (err error) {
	for i, g := range s.policy.Grants {
		if !strings.EqualFold(g.To, rights.GroupPrefix+group) {
			continue
		}
		if s.policy.Grants[i], err = rights.Check(s.model, g); err != nil {
			return within(g.Type, err)
		}
		// A rule sees all the data, so which rows it admits would spell a credential out.
		for _, t := range s.typesOf(g) {
			full, _ := s.rule(expr.Everything{}, t, g.Where)
			if narrow, _ := s.rule(withoutCredentials, t, g.Where); narrow != full {
				return within(g.Type, errCredential)
			}
		}
	}
	return nil
}

// checkCredentials holds however a column came to lose its mask.
func (w *work) checkCredentials(after *survey) error {
	for _, t := range w.before.Types {
		for _, p := range t.Properties {
			if !p.Credential {
				continue
			}
			if now := after.property(t.Name, p.Name); now != nil && !now.Credential {
				return w.blame(nil, abi.Errorf(abi.CodeForbidden, "it would unmask the credential %s", propertyKey(p).ID).WithHint("%s", errCredential.Hint))
			}
		}
	}
	return nil
}

// problem is why an element does not work.
type problem struct {
	key   model.PartKey
	grant string
	err   error
}

func (p problem) identity() [2]string { return [2]string{qualified(p.key), p.grant} }

func (p problem) message() string {
	if known, ok := errors.AsType[*abi.Error](p.err); ok {
		return known.Message
	}
	return p.err.Error()
}

// problems returns all that does not fit in a model, but for the sources of scripts.
func (s *survey) problems() (problems []problem) {
	for _, misfit := range s.model.Misfits {
		problems = append(problems, problem{key: model.PartKey{Kind: model.PartKind(misfit.Kind), ID: misfit.ID}, err: invalid("", "%s", misfit.Problem)})
	}
	for part := range s.model.Design.Parts() {
		if err := s.checkPart(part); err != nil {
			problems = append(problems, problem{key: part.PartKey(), err: err})
		}
	}
	for _, g := range s.policy.Grants {
		if text := rights.Problem(s.model, g, nil); text != "" {
			problems = append(problems, problem{s.dependentGrant(g).key, g.String(), invalid("", "%s", text)})
		}
	}
	for _, name := range s.policy.Parents {
		if err := rights.CheckParents(s.model, []rights.PropertyName{name}); err != nil {
			problems = append(problems, problem{key: model.PartKey{Kind: inheritanceKind, ID: name.String()}, err: err})
		}
	}
	return problems
}

func (s *survey) checkPart(part model.Part) error {
	switch part := part.(type) {
	case *model.Category:
		if part.App == "" {
			return invalid("a category is a heading in one app's menu", "it has no `app`")
		}
		return s.checkPlace(model.Place{App: part.App})
	case *model.TypeDesign:
		return s.checkPlace(part.Place)
	case *model.ViewPage:
		return s.checkPlace(part.Place)
	case *model.Form:
		return cmp.Or(s.needType(part.EntityType), s.checkPlace(part.Place))
	case *model.Script:
		if form := model.Find[*model.Form](s.parts, part.Form); form != nil && form.EntityType != part.EntityType {
			return invalid("", "it is for %s, but the form `%s` edits %s", part.EntityType, form.Name, form.EntityType)
		}
		return s.needType(part.EntityType)
	case *model.Query:
		return queries.Check(s.model, part)
	case *model.Control:
		return s.checkControl(part)
	}
	return nil
}

func (s *survey) needType(name string) error {
	if name == "" {
		return invalid("add to set the type's name or temporary id", "it has no `entity_type`")
	}
	if s.entityType(name) == nil {
		return abi.Errorf(abi.CodeNotFound, "no entity type `%s`", name)
	}
	return nil
}

func (s *survey) checkPlace(place model.Place) error {
	if place.App != "" && model.Find[*model.App](s.parts, place.App) == nil {
		return abi.Errorf(abi.CodeNotFound, "no app `%s`", place.App)
	}
	switch category := model.Find[*model.Category](s.parts, place.Category); {
	case place.Category == "":
	case category == nil:
		return abi.Errorf(abi.CodeNotFound, "no category `%s`", place.Category)
	case place.App != "" && category.App != place.App:
		return invalid("change both, or set `category` to null", "the category `%s` is in the app `%s`, not in `%s`", category.Name, category.App, place.App)
	}
	return nil
}

func (w *work) wouldBreak(before *survey, problems []problem) error {
	var texts []string
	for _, p := range problems[:min(len(problems), mostNamedUsers)] {
		texts = append(texts, fmt.Sprintf("%s (%.300s)", p.key, p.message()))
	}
	err := abi.Errorf(abi.CodeConflict, "it would break %s", strings.Join(texts, ", ")).WithHint("update or delete those in the same call")
	var keys []model.PartKey
	for _, it := range w.items {
		keys = append(keys, it.key())
	}
	for _, d := range before.dependents() {
		if d.key == problems[0].key {
			return w.blame(before.uses(d, targetsOf(keys...)), err)
		}
	}
	return w.blame(nil, err)
}

// blame puts an error down to the first item that wrote one of the suspects, or else to the call as a whole.
func (w *work) blame(suspects []link, err *abi.Error) error {
	for _, it := range w.items {
		if len(w.items) == 1 || slices.ContainsFunc(suspects, func(l link) bool { return l.to == it.key() }) {
			return it.fail(err)
		}
	}
	whole := *err
	whole.Message = "the call is refused: " + err.Message
	return &itemError{len(w.items) - 1, &whole}
}
