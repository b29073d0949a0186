package ddl

import (
	"context"
	"slices"
	"strings"

	"cellarer/host/model"
)

// reservedNames are those that results give to what is no property.
var reservedNames = []string{"_id", "_type", "_label", "_version", "_sharing", model.RowID}

func checkPropertyName(name string, isKey bool) error {
	if err := model.CheckName(name); err != nil {
		return invalid("", "%v", err)
	}
	if folded := model.FoldName(name); slices.Contains(reservedNames, folded) && (!isKey || folded != "_id") || strings.HasPrefix(folded, model.StatePrefix) {
		return invalid("choose one that does not begin with _", "the name `%s` is Cellarer's own", name)
	}
	return nil
}

var reactions = map[string]model.Reaction{"cascade": model.Cascade, "set_null": model.SetNull}

// column returns the column that a checked design asks for, with its default and
// its foreign key. key is what a reference leads to.
func (e *Editor) column(d *model.PropertyDesign, key *model.Property) (p *model.Property, err error) {
	p = d.Column(e.tx.Dialect(), key)
	switch {
	case key != nil && d.List:
		p.Items = key.Owner
	case key != nil:
		p.Reference = &model.Reference{To: key.Owner, Properties: []*model.Property{p}, Targets: []*model.Property{key}, OnDelete: reactions[d.OnDelete]}
	}
	p.DeclaredDefault, err = declareDefault(e.tx.Dialect(), p)
	p.HasDefault = p.DeclaredDefault != ""
	return p, err
}

// target returns the key that a design refers to, or nil if it is no reference.
func (e *Editor) target(ctx context.Context, d *model.PropertyDesign) (*model.Property, error) {
	if d.Type != model.ReferenceType {
		return nil, nil
	}
	t, err := e.find(ctx, d.References, grown)
	if err != nil {
		return nil, err
	}
	d.References = t.Name
	return keyOf(t)
}

func keyOf(t *model.EntityType) (*model.Property, error) {
	if t.View || len(t.Key) != 1 {
		return nil, invalid("", "a reference cannot lead to %s, which is a view or has no key of one property", t.Name)
	}
	return t.Key[0], nil
}

// needsUnique reports whether a design asks for a unique index.
func needsUnique(d *model.PropertyDesign) bool { return d.Unique || d.Type == model.CounterType }
