package ddl

import (
	"context"
	"slices"
	"strings"

	"cellarer/host/model"
	"cellarer/host/store"
)

// mostColumns is PostgreSQL's limit, which is below SQLite's.
const mostColumns = 1600

// NewType is a type to make.
type NewType struct {
	Name string
	// Key is nil for `id`, which is added if it is not among the properties.
	Key []string
	// Properties are checked designs. The names that they refer to are set to the source's spelling.
	Properties []*model.PropertyDesign
}

// creation makes several types, which may refer to one another.
type creation struct {
	*Editor

	types map[string]*NewType
	// keys are those of the new types that references have asked for. One is nil while it is being worked out.
	keys map[*NewType]*model.Property
	// pending are the types that have no table yet.
	pending map[string]bool
	// later are the foreign keys that PostgreSQL takes only once their targets exist.
	later []string
}

// CreateTypes makes each type by one statement: SQLite reads its whole schema
// again for every column that is added. Its errors are [ElementError]s.
func (e *Editor) CreateTypes(ctx context.Context, types []*NewType) error {
	if err := e.refresh(ctx); err != nil {
		return err
	}
	c := creation{Editor: e, types: map[string]*NewType{}, keys: map[*NewType]*model.Property{}, pending: map[string]bool{}}
	for _, n := range types {
		if err := c.admit(n); err != nil {
			return err
		}
	}
	for _, n := range types {
		if err := c.create(ctx, n); err != nil {
			return err
		}
	}
	for _, n := range types {
		e.drifts[n.Name] = reshaped
	}
	return e.exec(ctx, c.later...)
}

// admit checks a type's names, and settles its key.
func (c *creation) admit(n *NewType) error {
	folded := model.FoldName(n.Name)
	if err := c.model.CheckTypeName(n.Name); err != nil {
		return blame(n.Name, invalid("choose another; to change a type that exists, put it under `update`", "%v", err))
	}
	if c.types[folded] != nil || strings.HasPrefix(n.Name, "$") {
		return blame(n.Name, invalid("", "the name `%s` is given twice, or begins with $", n.Name))
	}
	c.types[folded], c.pending[n.Name] = n, true
	if n.Key == nil {
		n.Key = []string{model.DefaultKey}
	}
	if slices.Equal(n.Key, []string{model.DefaultKey}) && n.property(model.DefaultKey) == nil {
		key := &model.PropertyDesign{Element: model.Element{Name: model.DefaultKey}, EntityType: n.Name, Type: model.IntegerType}
		n.Properties = slices.Insert(n.Properties, 0, key)
	}
	for i, name := range n.Key {
		d := n.property(name)
		if d == nil || slices.Contains(n.Key[:i], d.Name) || d.List || d.Multilingual || d.OnDelete == "set_null" ||
			slices.Contains([]model.PropertyType{model.FormulaType, model.FileType, model.JSONType, model.CounterType}, d.Type) {
			return blame(n.Name, invalid("create the key's properties in the same call, or leave `key` out",
				"`%s` cannot be in the key of %s, which takes properties of one plain value, each once", name, n.Name))
		}
		n.Key[i] = d.Name
	}
	seen := map[string]bool{}
	for _, d := range n.Properties {
		err := checkPropertyName(d.Name, slices.Contains(n.Key, d.Name))
		if seen[model.FoldName(d.Name)] {
			err = invalid("", "%s has two properties called `%s`", n.Name, d.Name)
		}
		if seen[model.FoldName(d.Name)] = true; err != nil {
			return blame(d.ID(), err)
		}
	}
	return nil
}

func (n *NewType) property(name string) *model.PropertyDesign {
	for _, d := range n.Properties {
		if model.FoldName(d.Name) == model.FoldName(name) {
			return d
		}
	}
	return nil
}

func (c *creation) create(ctx context.Context, n *NewType) error {
	var columns []*model.Property
	for _, d := range n.Properties {
		if d.Type == model.FormulaType {
			continue
		}
		p, err := c.resolve(ctx, d)
		if err != nil {
			return blame(d.ID(), err)
		}
		columns = append(columns, p)
	}
	if len(columns) == 0 || len(columns) > mostColumns {
		return blame(n.Name, invalid("", "%s needs 1 to %d properties that are no formulas", n.Name, mostColumns))
	}
	t := model.Assemble(n.Name, n.Key, columns)
	delete(c.pending, n.Name)
	var indexes []string
	for _, p := range columns {
		if index := ownIndex(p); index != nil && !index.servedBy(t.Key) {
			indexes = append(indexes, index.statement(t, []*model.Property{p}))
		}
		if r := p.Reference; r != nil && c.pending[r.To.Name] && c.tx.Dialect() == store.Postgres {
			c.later, p.Reference = append(c.later, "ALTER TABLE "+t.Table+" ADD FOREIGN KEY ("+p.Column+") "+r.Declaration()), nil
		}
	}
	if err := c.exec(ctx, append([]string{t.CreateTable(c.tx.Dialect())}, indexes...)...); err != nil {
		return blame(n.Name, err)
	}
	// Another program may have dropped a namesake.
	return c.forgetType(ctx, t)
}

// resolve returns a design's column, also where it refers to a new type.
func (c *creation) resolve(ctx context.Context, d *model.PropertyDesign) (p *model.Property, err error) {
	var key *model.Property
	if n := c.types[model.FoldName(d.References)]; n != nil {
		d.References = n.Name
		key, err = c.newKey(ctx, n)
	} else {
		key, err = c.target(ctx, d)
	}
	if err != nil {
		return nil, err
	}
	return c.column(d, key)
}

func (c *creation) newKey(ctx context.Context, n *NewType) (*model.Property, error) {
	key, asked := c.keys[n]
	switch {
	case key != nil:
		return key, nil
	case asked:
		return nil, invalid("", "the key of %s refers, in the end, to itself", n.Name)
	case len(n.Key) != 1:
		return keyOf(&model.EntityType{Name: n.Name})
	}
	c.keys[n] = nil
	key, err := c.resolve(ctx, n.property(n.Key[0]))
	if err == nil {
		c.keys[n] = model.Assemble(n.Name, n.Key, []*model.Property{key}).Key[0]
	}
	return key, err
}
