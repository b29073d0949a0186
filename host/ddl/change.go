package ddl

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"cellarer/host/model"
	"cellarer/host/store"
)

// alteration takes a column from what it is to what a design wants.
type alteration struct {
	old, wanted *model.Property
	// from is what is said of the old one.
	from *model.PropertyDesign

	retyped, redefaulted bool
	// relinked says that the foreign key comes, goes or leads elsewhere, and rewired that only its reaction changes.
	relinked, rewired bool
	// converted says that [valuesTable] has a new value for each old one, and filled that nulls get the default.
	converted, filled bool
}

// ChangeProperty makes a property, as [Editor.Type] has just given it, what a
// checked design says. The name that it refers to is set to the source's spelling.
func (e *Editor) ChangeProperty(ctx context.Context, p *model.Property, to *model.PropertyDesign) error {
	t := p.Owner
	switch {
	case p.IsFormula() && to.Type != model.FormulaType:
		return invalid("add a property, and fill it by write_entities with an expression in `set`", "%s is a formula, and has no values to convert", idOf(p))
	case to.Type == model.FormulaType && !p.IsFormula():
		return e.dropProperty(ctx, p)
	case p.IsFormula():
		e.moved(t, reshaped)
		return nil
	case p.Credential:
		return credentialRefusal(p)
	}
	a, err := e.plan(ctx, p, to)
	if err != nil {
		return err
	}
	if err := a.check(); err != nil {
		return err
	}
	e.noteTextIndex(t)
	e.moved(t, reshaped)
	if a.from.Type != to.Type {
		err = e.forgetProperty(ctx, p)
	}
	if err == nil {
		err = e.alter(ctx, a)
	}
	if err == nil && to.Type == model.CounterType {
		err = e.startCounter(ctx, t, to)
	}
	if err != nil {
		return err
	}
	return e.reindex(ctx, a)
}

func (e *Editor) plan(ctx context.Context, p *model.Property, to *model.PropertyDesign) (*alteration, error) {
	a := &alteration{old: p, from: Said(p)}
	key, err := e.target(ctx, to)
	linked := p.Reference != nil && !p.Reference.Inferred && len(p.Reference.Properties) == 1
	stays := linked && !to.List && to.References == p.Reference.To.Name
	if stays { // the source may refer to what is not the key
		key, err = p.Reference.Targets[0], nil
	}
	if err != nil {
		return nil, err
	}
	if a.wanted, err = e.column(to, key); err != nil {
		return nil, err
	}
	w := a.wanted
	w.Owner = p.Owner
	a.relinked = !stays && (linked || w.Reference != nil)
	a.rewired = stays && reactions[a.from.OnDelete] != w.Reference.OnDelete
	if a.retyped = !stays && a.needsRetyping(e.tx.Dialect()); a.retyped {
		if isBounded(p) && w.Type.Kind == model.Text && to.Length > 0 && !to.List { // other programs stay held to it
			w.Native = "varchar(" + strconv.Itoa(to.Length) + ")"
		}
		w.Native, err = e.engine.native(ctx, p.Owner, w.Native)
	} else {
		w.Native, w.Zoned, w.Foreign = p.Native, p.Zoned, p.Foreign
		w.DeclaredDefault, err = declareDefault(e.tx.Dialect(), w)
	}
	a.redefaulted = !sameDefault(a.from, to) || a.retyped && p.DeclaredDefault != ""
	if !a.redefaulted {
		w.DeclaredDefault, w.HasDefault = p.DeclaredDefault, p.DeclaredDefault != ""
	}
	if slices.Contains(p.Owner.Key, p) && to.Required {
		w.Required = p.Required
	}
	return a, err
}

// isBounded reports whether a column's own type limits its characters.
func isBounded(p *model.Property) bool {
	return p.Type.Kind == model.Text && strings.Contains(p.Native, "(")
}

func (a *alteration) needsRetyping(dialect store.Dialect) bool {
	from, to := a.from, a.wanted.Design
	sameChoices := slices.Equal(a.old.Choices, a.wanted.Choices)
	return a.old.Type != a.wanted.Type || isBounded(a.old) && a.old.Length != a.wanted.Length ||
		a.old.Foreign && dialect == store.Postgres && (from.Type != to.Type || !sameChoices)
}

// narrows reports whether a stored value might not be one that the new design allows, or allows in that form.
func (a *alteration) narrows() bool {
	from, to := a.from, a.wanted.Design
	switch {
	case a.retyped, a.relinked && a.wanted.Reference != nil, to.List && to.References != from.References:
		return true
	case from.Multilingual != to.Multilingual, (from.Type == model.FileType) != (to.Type == model.FileType):
		return true
	case to.Length > 0 && (a.old.Length == 0 || to.Length < a.old.Length):
		return true
	}
	gone := func(choice string) bool { return !slices.Contains(a.wanted.Choices, choice) }
	return to.Type == model.ChoiceType && (a.old.Choices == nil || slices.ContainsFunc(a.old.Choices, gone))
}

func (a *alteration) changesColumn() bool {
	return a.retyped || a.redefaulted || a.relinked || a.rewired || a.converted || a.filled || a.old.Required != a.wanted.Required
}

func (a *alteration) check() error {
	p, to := a.old, a.wanted.Design
	reindexes := needsUnique(a.from) != needsUnique(to)
	switch {
	case p.Owner.View && (a.changesColumn() || a.narrows() || reindexes || to.Type == model.CounterType):
		return checkTable(p.Owner)
	case p.Computed && (a.changesColumn() || a.narrows() || to.Type == model.CounterType):
		return invalid("change it in the database itself", "%s is a generated column", idOf(p))
	case a.retyped || to.Multilingual != a.from.Multilingual || a.from.Type != to.Type && (to.Type == model.CounterType || to.Type == model.FileType):
		return checkUnbound(p)
	case slices.Contains(p.Owner.Key, p) && (!to.Required || a.redefaulted && p.Type.Kind == model.Integer):
		return invalid("", "%s is in the key, so it stays required, and one that numbers itself has no default", idOf(p))
	}
	return nil
}

// checkUnbound refuses to drop or convert a property by whose values entities are known.
func checkUnbound(p *model.Property) error {
	t := p.Owner
	if slices.Contains(t.Key, p) || slices.Contains(t.Locator, p) {
		return invalid("make a new type, and copy the entities to it", "%s is in the key of %s, so its values must stay as they are", idOf(p), t.Name)
	}
	for _, r := range t.Referrers {
		if slices.Contains(r.Targets, p) {
			return conflict("change or delete that reference first", "%s refers to the values of %s", idOf(r.Properties[0]), idOf(p))
		}
	}
	for _, r := range t.References {
		if len(r.Properties) > 1 && slices.Contains(r.Properties, p) {
			return usedInSource(idOf(p), []string{"a foreign key of several columns to " + r.To.Name})
		}
	}
	return nil
}

// alter judges the stored values, and changes them and the column.
func (e *Editor) alter(ctx context.Context, a *alteration) error {
	if !a.narrows() && !a.changesColumn() {
		return nil
	}
	if a.retyped {
		if err := e.engine.fence(ctx); err != nil {
			return err
		}
	}
	if err := e.engine.lock(ctx, a.old.Owner); err != nil {
		return err
	}
	var lost int64
	var err error
	if a.narrows() {
		if lost, err = e.convertValues(ctx, a); err != nil {
			return err
		}
	}
	if err := e.planFilling(ctx, a, lost); err != nil {
		return err
	}
	if a.redefaulted && a.old.DeclaredDefault != "" && a.from.Default == nil {
		e.Effects = append(e.Effects, effect(idOf(a.old), "the source's own default for new entities is removed"))
	}
	if a.retyped || a.converted || a.filled {
		if err := e.suspendTextIndex(ctx, a.old.Owner); err != nil {
			return err
		}
	}
	if a.changesColumn() {
		err = e.engine.alterColumn(ctx, a)
	}
	if err == nil && a.narrows() {
		err = e.run(ctx, "DROP TABLE "+valuesTable)
	}
	return err
}

// planFilling sees that a required property will have a value everywhere. lost counts those that conversion leaves with none.
func (e *Editor) planFilling(ctx context.Context, a *alteration, lost int64) error {
	if !a.wanted.Required || a.old.Required && lost == 0 {
		return nil
	}
	blank, err := e.count(ctx, a.old.Owner, a.old.Column+" IS NULL")
	if blank += lost; err != nil || blank == 0 {
		return err
	}
	if !a.wanted.HasDefault {
		return conflict("give it a `default`, fill it first, or let it be optional", "%s cannot be required: %s would have no value", idOf(a.old), plural(blank))
	}
	a.filled = true
	e.affect(idOf(a.old), blank, "they have no value, and get the default")
	return e.checkDefaultTarget(ctx, a.wanted)
}

// reindex gives a changed property the index of its own that it now needs.
func (e *Editor) reindex(ctx context.Context, a *alteration) error {
	t, p, index := a.old.Owner, a.old, ownIndex(a.wanted)
	had := needsUnique(a.from)
	if had && !needsUnique(a.wanted.Design) {
		if err := e.dropIndexes(ctx, t, &Index{EntityType: t.Name, Properties: []string{p.Name}, Unique: true}); err != nil {
			return err
		}
	}
	if index == nil || index.Unique && had || !index.Unique && !had && !a.relinked || index.servedBy(t.Key) || len(index.among(t)) > 0 {
		return nil
	}
	return e.makeIndex(ctx, t, index, []*model.Property{a.wanted})
}
