package ddl

import (
	"context"
	"slices"
	"strings"

	"cellarer/host/model"
	"cellarer/host/suggest"
	"cellarer/sdk/abi"
)

// FindIndex finds an index by its id, or by the source's name for it.
func (e *Editor) FindIndex(ctx context.Context, id string) (*Index, error) {
	if err := e.refresh(ctx); err != nil {
		return nil, err
	}
	var ids []string
	var loose *Index
	for _, t := range e.model.Types {
		var candidates []*Index
		for _, index := range t.Indexes {
			if index.Plain() && !index.Primary {
				candidates = append(candidates, indexOf(t, index))
				candidates[len(candidates)-1].Name = index.Name
			}
		}
		if hasTextIndex(t) || e.textIndexed[t.Name] {
			candidates = append(candidates, &Index{EntityType: t.Name, Text: true})
		}
		for _, index := range candidates {
			if index.ID() == id {
				return index, nil
			}
			if ids = append(ids, index.ID()); strings.EqualFold(index.ID(), strings.ReplaceAll(id, ", ", ",")) || index.Name == id && id != "" {
				loose = index
			}
		}
	}
	if loose == nil {
		return nil, suggest.For(abi.Errorf(abi.CodeNotFound, "no index `%.80s`", id).WithHint("get_model gives the ids of a type's indexes"), id, ids)
	}
	return loose, nil
}

// DropIndex drops an index that [Editor.FindIndex] has just given.
func (e *Editor) DropIndex(ctx context.Context, index *Index) error {
	t, err := e.Type(ctx, index.EntityType)
	if err != nil {
		return err
	}
	if !index.Text {
		return e.dropIndexes(ctx, t, index)
	}
	err = e.suspendTextIndex(ctx, t)
	delete(e.textIndexed, t.Name)
	return err
}

// dropIndexes drops each of the source's indexes that is the one given.
func (e *Editor) dropIndexes(ctx context.Context, t *model.EntityType, index *Index) error {
	if err := checkTable(t); err != nil {
		return err
	}
	for _, have := range index.among(t) {
		if err := checkUnneeded(t, have); err != nil {
			return err
		}
		e.moved(t, reshaped)
		if err := e.engine.dropIndex(ctx, t, have); err != nil {
			return err
		}
	}
	return nil
}

// checkUnneeded refuses to drop the index that makes a key of some properties, or lets references lead to them.
func checkUnneeded(t *model.EntityType, index *model.Index) error {
	same := func(properties []*model.Property) bool {
		return len(properties) == len(index.Properties) && !slices.ContainsFunc(properties, func(p *model.Property) bool { return !slices.Contains(index.Properties, p) })
	}
	if !index.Unique || slices.ContainsFunc(t.Indexes, func(other *model.Index) bool { return other.Primary && same(other.Properties) }) {
		return nil
	}
	id := indexOf(t, index).ID()
	if same(t.Key) {
		return conflict("", "%s is the key of %s, which has no other", id, t.Name)
	}
	for _, r := range t.Referrers {
		if same(r.Targets) {
			return conflict("change or delete that reference first", "%s is used by the reference %s", id, idOf(r.Properties[0]))
		}
	}
	return nil
}
