package ddl

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"cellarer/host/model"
	"cellarer/host/textindex"
)

// CreateIndex makes an index, unless it is there. The names in it are set to the source's spelling.
func (e *Editor) CreateIndex(ctx context.Context, index *Index) error {
	t, err := e.find(ctx, index.EntityType, reindexed)
	if err != nil {
		return err
	}
	properties, err := e.resolveIndex(t, index)
	if err != nil {
		return err
	}
	if index.Text {
		e.textIndexed[t.Name] = true
		return textindex.Check(e.model, t)
	}
	if e.made[index.ID()] || len(index.among(t)) > 0 {
		e.Effects = append(e.Effects, effect(index.ID(), "the index is there already"))
		return nil
	}
	return e.makeIndex(ctx, t, index, properties)
}

func (e *Editor) resolveIndex(t *model.EntityType, index *Index) (properties []*model.Property, err error) {
	const mostIndexed = 32 // PostgreSQL's limit
	switch index.EntityType = t.Name; {
	case index.Text && index.Unique:
		return nil, invalid("make two indexes", "a text index cannot be unique")
	case !index.Text && (len(index.Properties) == 0 || len(index.Properties) > mostIndexed):
		return nil, invalid(`give them as in "properties": ["stage", "closed_on"]`, "an index needs 1 to %d properties", mostIndexed)
	case strings.Contains(index.Name, "\x00") || strings.HasPrefix(model.FoldName(index.Name), model.StatePrefix):
		return nil, invalid("leave the name out", "`%.80s` cannot name an index", index.Name)
	}
	for i, name := range index.Properties {
		p, missing := e.schema().Property(t, name)
		switch {
		case missing != nil:
			return nil, missing
		case p.IsFormula() || slices.Contains(properties, p):
			return nil, invalid("index the properties that a formula is made from, each once", "`%s` is a formula, or is given twice", p.Name)
		}
		index.Properties[i], properties = p.Name, append(properties, p)
	}
	return properties, checkTable(t)
}

func (e *Editor) makeIndex(ctx context.Context, t *model.EntityType, index *Index, properties []*model.Property) error {
	if index.Unique {
		if err := e.checkDistinct(ctx, t, properties); err != nil {
			return err
		}
	}
	e.made[index.ID()] = true
	e.moved(t, reindexed)
	return e.exec(ctx, index.statement(t, properties))
}

// checkDistinct says how many entities stand in the way of a unique index, which the engines do not.
func (e *Editor) checkDistinct(ctx context.Context, t *model.EntityType, properties []*model.Property) error {
	filled := make([]string, len(properties))
	for i, p := range properties {
		filled[i] = p.Column + " IS NOT NULL"
		if !p.Credential {
			continue
		}
		if count, err := e.count(ctx, t, filled[i]); err != nil || count > 0 {
			return cmp.Or(err, credentialRefusal(p))
		}
	}
	columns := model.ColumnList(properties)
	found, err := rows(ctx, e.tx, "SELECT CAST(sum(count(*)) OVER () AS BIGINT), "+columns+" FROM "+t.Table+
		" WHERE "+strings.Join(filled, " AND ")+" GROUP BY "+columns+" HAVING count(*) > 1 ORDER BY 2 LIMIT 1")
	if err != nil || len(found) == 0 {
		return err
	}
	var shared tally
	for _, v := range found[0][1:] {
		shared.add(v, 0)
	}
	return conflict("aggregate_entities finds them, with group_by and having: count(*) > 1", "%s cannot be unique in %s: %s share values%s",
		strings.Join(model.Names(properties), " and "), t.Name, plural(found[0][0].Int), shared.suchAs())
}
