package ddl

import (
	"context"
	"slices"

	"cellarer/host/entities"
	"cellarer/host/model"
	"cellarer/host/textindex"
)

// DropProperty drops a property, as [Editor.Type] has just given it, and its history.
func (e *Editor) DropProperty(ctx context.Context, p *model.Property) error {
	if p.IsFormula() {
		e.moved(p.Owner, reshaped)
		return nil
	}
	return e.dropProperty(ctx, p)
}

func (e *Editor) dropProperty(ctx context.Context, p *model.Property) error {
	t := p.Owner
	if err := checkTable(t); err != nil {
		return err
	}
	if err := checkUnbound(p); err != nil {
		return err
	}
	if len(t.Properties) == 1 {
		return invalid("delete the type", "%s is the last property of its type", idOf(p))
	}
	if err := e.engine.lock(ctx, t); err != nil {
		return err
	}
	var filled int64
	var err error
	if !p.Computed {
		if filled, err = e.count(ctx, t, p.Column+" IS NOT NULL"); err != nil {
			return err
		}
	}
	if slices.Contains(textindex.Properties(t), p) {
		if err := e.suspendTextIndex(ctx, t); err != nil {
			return err
		}
	}
	e.moved(t, reshaped)
	// What stands in the way is told first, since allowing the loss would not help.
	if err := e.engine.dropColumn(ctx, p); err != nil {
		return err
	}
	if err := e.lose(idOf(p), filled, "its values are deleted, and their history"); err != nil {
		return err
	}
	if err := e.forgetProperty(ctx, p); err != nil {
		return err
	}
	return entities.ForgetHistory(ctx, e.tx, p)
}

// DropTypes drops types that may refer to one another, and all that is kept of
// their entities. Its errors may be [ElementError]s.
func (e *Editor) DropTypes(ctx context.Context, names []string) error {
	if err := e.refresh(ctx); err != nil {
		return err
	}
	var types []*model.EntityType
	for _, name := range names {
		t, err := e.Type(ctx, name)
		if err != nil {
			return blame(name, err)
		}
		if !slices.Contains(types, t) {
			types = append(types, t)
		}
	}
	for _, t := range types {
		if err := e.release(ctx, t, types); err != nil {
			return blame(t.Name, err)
		}
	}
	return e.engine.dropTypes(ctx, types)
}

// release readies a type to be dropped along with others.
func (e *Editor) release(ctx context.Context, t *model.EntityType, others []*model.EntityType) error {
	referrers := slices.Clone(t.ListReferrers)
	for _, r := range t.Referrers {
		referrers = append(referrers, r.Properties[0])
	}
	for _, p := range referrers {
		if !slices.Contains(others, p.Owner) {
			return conflict("delete that property in the same call, or change its type", "%s is used by the reference %s", t.Name, idOf(p))
		}
	}
	if t.View && !e.allowLoss {
		return conflict("to accept that, repeat the call with allow_data_loss: true", "%s is a view, whose definition would be lost: write_model cannot make it again", t.Name)
	} else if t.View {
		loss := effect(t.Name, "the view's definition is deleted")
		loss.Loss = true
		e.Effects = append(e.Effects, loss)
	} else if err := e.loseEntities(ctx, t); err != nil {
		return err
	}
	e.moved(t, reshaped)
	return e.forgetType(ctx, t)
}

func (e *Editor) loseEntities(ctx context.Context, t *model.EntityType) error {
	if err := e.engine.lock(ctx, t); err != nil {
		return err
	}
	filled, err := e.count(ctx, t, every)
	if err != nil {
		return err
	}
	if err := e.lose(t.Name, filled, "they are deleted, with their history, shares and attachments"); err != nil {
		return err
	}
	err = e.suspendTextIndex(ctx, t)
	delete(e.textIndexed, t.Name)
	return err
}
