package modelling

import (
	"context"
	"slices"

	"cellarer/host/database"
	"cellarer/host/identity"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/store"
	"cellarer/sdk/abi"
)

// work is one attempt at one write_model, inside its transaction.
type work struct {
	service *Service
	caller  *identity.Caller
	members []identity.Member
	// tx is nil for a read-only source.
	tx            store.Tx
	before        *model.Model
	design        *model.Draft
	policy        *rights.Policy
	allowDataLoss bool
	renames       bool
	// read gives the model as the work has made it so far.
	read func(context.Context) (*model.Model, error)

	items     []*item
	temporary map[string]*item
	known     known
	// holders has what the new controls, scripts and categories lie in.
	holders map[model.PartKey]model.PartKey
	// repeats counts the names that have been made from one stem.
	repeats map[string]int

	ddl     []string
	effects []abi.Effect
	// memberships are the members of user groups, which lie in the catalog.
	memberships []identity.Group
}

// run names what is new, changes the design and then the schema, and checks the outcome.
func (w *work) run(ctx context.Context, r *database.Remodelling) error {
	w.tx, w.before, w.design, w.policy, w.read = r.Tx, r.Before, r.Design, r.Policy, r.Model
	w.known, w.holders, w.repeats = knownIn(w.before, w.policy, w.members), map[model.PartKey]model.PartKey{}, map[string]int{}
	if err := w.nameAll(); err != nil {
		return err
	}
	w.forget(opCreate)
	if err := each(w.items, func(it *item) error { return w.apply(ctx, it) }); err != nil {
		return err
	}
	w.inheritScreens()
	if err := w.settleDeletions(); err != nil {
		return err
	}
	if schema := slices.DeleteFunc(slices.Clone(w.items), func(it *item) bool { return !it.changesSchema() }); len(schema) > 0 {
		if err := w.applySchema(ctx, schema); err != nil {
			return err
		}
	}
	w.forget(opDelete)
	if err := each(only(w.items, opDelete, model.UserGroupKind), func(it *item) error { return w.unshare(ctx, it) }); err != nil {
		return err
	}
	after, err := r.Outcome(ctx)
	if err != nil {
		return err
	}
	return w.check(ctx, after, r.PolicyBefore)
}

// apply does an item's work on the design and the policy.
func (w *work) apply(ctx context.Context, it *item) error {
	if err := w.resolveAll(it); err != nil {
		return err
	}
	if w.renames {
		w.keepDefaultLabel(it)
	}
	switch {
	case it.changesSchema():
		return nil
	case it.op == opDelete:
		w.remove(it)
		return nil
	case it.kind == model.UserGroupKind:
		return w.putUserGroup(ctx, it)
	case it.kind == model.RightsGroupKind:
		return w.putRightsGroup(ctx, it)
	}
	part := model.NewPart(it.kind)
	if err := mergeInto(part, it, w.design.Get(it.key())); err != nil {
		return err
	}
	w.design.Put(part)
	return nil
}

// inheritScreens puts a new control that names only its parent on the parent's form or view page.
func (w *work) inheritScreens() {
	for _, it := range w.items {
		c, ok := w.design.Get(it.key()).(*model.Control)
		if !ok || screenOf(c).ID != "" {
			continue
		}
		placed, above := *c, c
		for depth := 0; depth < deepestControl && above != nil; depth++ {
			if above = model.Find[*model.Control](w.design, above.Parent); above != nil && screenOf(above).ID != "" {
				placed.Form, placed.ViewPage = above.Form, above.ViewPage
				w.design.Put(&placed)
				break
			}
		}
	}
}

// addDefaultForms gives a form to each new entity type that the call gives
// none. It comes before the items are applied, so that they can name it.
func (w *work) addDefaultForms() {
	served := formTypes(w.before.Design) // one may be left from a namesake that another program has dropped
	for _, it := range w.items {
		if it.op == opCreate && it.kind == model.FormKind {
			name, _ := w.resolve(model.TypeKind, it.text("entity_type")) // the item itself fails later
			served[name] = true
		}
	}
	for _, it := range w.items {
		if it.op == opCreate && it.kind == model.TypeKind && !served[it.id] {
			w.design.Put(defaultForm(it.id, w.known))
		}
	}
}

// defaultForm has no controls, and so a field for each property. It takes a name that is free.
func defaultForm(entityType string, taken known) *model.Form {
	form := &model.Form{Element: model.Element{Name: entityType}, EntityType: entityType}
	if !validName(form.Name) {
		form.Name = slug("form " + entityType)
	}
	for taken.has(form.PartKey()) {
		form.Name += "_form"
	}
	taken.add(form.PartKey())
	return form
}
