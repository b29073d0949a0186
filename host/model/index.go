package model

import "slices"

// TextIndexPrefix begins the name of every table, trigger and index that is part of a text index.
const TextIndexPrefix = StatePrefix + "text_"

// Index is an index that a source has on a table. Cellarer's text indexes are not among them.
type Index struct {
	// Name is the source's own. It is empty for SQLite's rowid.
	Name string
	// Properties are in the index's order. A nil one stands for an expression.
	Properties []*Property
	Unique     bool
	Primary    bool
	// Constraint says that a constraint of the table made the index, which goes only with that.
	Constraint bool
	// Partial indexes leave rows out, and Special ones are no B-trees.
	Partial, Special bool
}

// Plain reports whether the index is a B-tree of whole properties over all rows.
func (i *Index) Plain() bool {
	return !i.Partial && !i.Special && !slices.Contains(i.Properties, nil)
}

func (t *EntityType) addTextIndexPart(name, signed string) {
	if t.TextIndexes == nil {
		t.TextIndexes = map[string][]string{}
	}
	t.TextIndexes[name] = append(t.TextIndexes[name], signed)
}

func (t *EntityType) addIndex(index *Index) {
	t.Indexes = append(t.Indexes, index)
	for _, p := range index.Properties {
		if p != nil {
			p.Indexed = true
		}
	}
	if index.Unique && index.Plain() && !t.IsUnique(index.Properties) {
		t.Unique = append(t.Unique, index.Properties)
	}
}
