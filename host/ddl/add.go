package ddl

import (
	"context"

	"cellarer/host/model"
)

// AddProperty adds a checked design to a type that exists. The names in it are set to the source's spelling.
func (e *Editor) AddProperty(ctx context.Context, d *model.PropertyDesign) error {
	t, err := e.find(ctx, d.EntityType, grown)
	if err != nil {
		return err
	}
	d.EntityType = t.Name
	if err := checkPropertyName(d.Name, false); err != nil {
		return err
	}
	key, err := e.target(ctx, d)
	if err != nil {
		return err
	}
	folded := t.Name + "." + model.FoldName(d.Name)
	if t = e.model.Type(t.Name, nil); len(t.Namesakes(d.Name)) > 0 || e.made[folded] { // finding the target may have read the model again
		return conflict("to change it, put it under `update`", "%s already has a property `%s`", t.Name, d.Name)
	}
	if e.made[folded] = true; d.Type == model.FormulaType {
		e.moved(t, grown)
		return nil
	}
	if err := checkTable(t); err != nil {
		return err
	}
	p, err := e.column(d, key)
	if err != nil {
		return err
	}
	p.Owner = t
	return e.addColumn(ctx, p)
}

func (e *Editor) addColumn(ctx context.Context, p *model.Property) (err error) {
	t, d := p.Owner, p.Design
	if p.Native, err = e.engine.native(ctx, t, p.Native); err != nil {
		return err
	}
	e.noteTextIndex(t)
	var filled int64
	if p.Required || p.HasDefault || d.Type == model.CounterType {
		if filled, err = e.count(ctx, t, every); err != nil {
			return err
		}
	}
	switch {
	case filled == 0:
	case d.Type == model.CounterType:
		e.affect(d.ID(), filled, "they are numbered in the order of their key")
	case !p.HasDefault:
		return conflict("give it a `default`; or add it as optional, fill it, and then make it required",
			"%s cannot be required: %s would have no value", d.ID(), plural(filled))
	default:
		e.affect(d.ID(), filled, "they get the default")
		if err := e.checkDefaultTarget(ctx, p); err != nil {
			return err
		}
	}
	e.moved(t, grown)
	if err := e.engine.addColumn(ctx, t, p); err != nil {
		return err
	}
	if d.Type == model.CounterType {
		if err := e.startCounter(ctx, t, d); err != nil {
			return err
		}
	}
	if index := ownIndex(p); index != nil {
		return e.makeIndex(ctx, t, index, []*model.Property{p})
	}
	return nil
}

// checkDefaultTarget refuses to fill a reference with a default that leads nowhere.
func (e *Editor) checkDefaultTarget(ctx context.Context, p *model.Property) error {
	if p.Reference == nil || !p.HasDefault {
		return nil
	}
	key := p.Reference.Targets[0]
	found, err := e.count(ctx, key.Owner, key.Column+" = "+p.DeclaredDefault)
	if err == nil && found == 0 {
		return invalid("create that entity first", "the default of `%s` is %s, and there is no such %s", p.Name, p.Design.Default, key.Owner.Name)
	}
	return err
}

func (e *Editor) startCounter(ctx context.Context, t *model.EntityType, d *model.PropertyDesign) error {
	locator := []string{"tableoid", "ctid"} // only PostgreSQL has tables without one
	if len(t.Locator) > 0 {
		locator = nil
	}
	for _, p := range t.Locator {
		locator = append(locator, p.Column)
	}
	return e.engine.withoutTriggers(ctx, t, func() error { return d.StartCounter(ctx, e.tx, e.tx.Dialect(), t.Table, locator) })
}
