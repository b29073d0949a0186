package ddl

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"cellarer/host/model"
	"cellarer/host/store"
)

// Index is an index as a design says it. It is known by what it is, and so by the same id in every database.
type Index struct {
	// Name is what the source is to call a new index. Without one it is the id.
	Name       string   `json:"name,omitempty"`
	EntityType string   `json:"entity_type"`
	Properties []string `json:"properties,omitempty"`
	Unique     bool     `json:"unique,omitempty"`
	// Text makes it the type's one text index, which covers all its texts.
	Text bool `json:"text,omitempty"`
}

// ID returns `deal(stage,amount)`, `deal(code):unique` or `deal:text`.
func (i *Index) ID() string {
	if i.Text {
		return i.EntityType + ":text"
	}
	id := i.EntityType + "(" + strings.Join(i.Properties, ",") + ")"
	if i.Unique {
		id += ":unique"
	}
	return id
}

func indexOf(t *model.EntityType, index *model.Index) *Index {
	return &Index{EntityType: t.Name, Properties: model.Names(index.Properties), Unique: index.Unique}
}

// Indexes returns a type's indexes by their ids, but for its key's, those that
// come with a unique property or a reference, and those that no design can say.
func Indexes(t *model.EntityType) (all []*Index) {
	for _, index := range t.Indexes {
		if !index.Plain() || index.Primary {
			continue
		}
		if p := index.Properties[0]; len(index.Properties) > 1 || !index.Unique && p.Said().Type != model.ReferenceType {
			all = append(all, indexOf(t, index))
		}
	}
	if hasTextIndex(t) {
		all = append(all, &Index{EntityType: t.Name, Text: true})
	}
	slices.SortFunc(all, func(a, b *Index) int { return cmp.Compare(a.ID(), b.ID()) })
	return slices.CompactFunc(all, func(a, b *Index) bool { return a.ID() == b.ID() })
}

// ownIndex returns the index that comes with a new column, if any does.
func ownIndex(p *model.Property) *Index {
	if d := p.Design; needsUnique(d) || p.Reference != nil {
		return &Index{EntityType: d.EntityType, Properties: []string{d.Name}, Unique: needsUnique(d)}
	}
	return nil
}

// servedBy reports whether a key's own index does the work of one on a single property.
func (i *Index) servedBy(key []*model.Property) bool {
	return len(key) > 0 && key[0].Name == i.Properties[0] && (len(key) == 1 || !i.Unique)
}

// among returns those of a type's indexes that are this one.
func (i *Index) among(t *model.EntityType) []*model.Index {
	return slices.DeleteFunc(slices.Clone(t.Indexes), func(have *model.Index) bool {
		return !have.Plain() || have.Primary || indexOf(t, have).ID() != i.ID()
	})
}

func (i *Index) statement(t *model.EntityType, properties []*model.Property) string {
	name := cmp.Or(i.Name, i.ID())
	if len(name) > model.LongestName {
		sum := sha256.Sum256([]byte(name))
		name = fmt.Sprintf("%s~%x", strings.ToValidUTF8(name[:model.LongestName-9], ""), sum[:4])
	}
	create := "CREATE INDEX "
	if i.Unique {
		create = "CREATE UNIQUE INDEX "
	}
	return create + store.Quote(name) + " ON " + t.Table + " (" + model.ColumnList(properties) + ")"
}
