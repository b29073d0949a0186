package entities_test

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

func TestExpressionsAgreeWithTheReference(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		items, script := plainItems(engine)
		source := openExpressionSource(t, engine, plainSchema, script)
		t.Run("search", rapid.MakeCheck(func(t *rapid.T) {
			defer plainSkipBeyond(t)
			search, want := plainSearch(plainGenerator{t: t, depth: rapid.IntRange(1, 3).Draw(t, "depth")}, items)
			got, err := source.readPages(search, rapid.IntRange(3, 50).Draw(t, "page"))
			plainCheck(t, search, got, err, want)
		}))
		t.Run("aggregate", rapid.MakeCheck(func(t *rapid.T) {
			defer plainSkipBeyond(t)
			aggregate, want := plainGrouping(plainGenerator{t: t, depth: rapid.IntRange(0, 2).Draw(t, "depth")}, items)
			got, err := source.read(aggregate)
			plainCheck(t, aggregate, got.Rows, err, want)
		}))
	})
}

// Comparisons with a literal are the commonest filters and have the most special cases, so none is left to chance.
func TestEveryComparisonWithALiteral(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		items, script := plainItems(engine)
		source := openExpressionSource(t, engine, plainSchema, script)
		check := func(column, operator string, literal plainTerm) {
			filter := column + " " + operator + " " + literal.source
			want := plainTerm{value: func(items ...*plainItem) any { return plainCompare(operator, items[0].values[column], literal.value()) }}.keep(items)
			got, err := source.read(abi.Search{Type: "item", Filter: filter, Props: []string{"id"}, Limit: new(100), Count: new(false)})
			if err != nil || !slices.EqualFunc(got.Entities, want, func(e map[string]any, item *plainItem) bool { return plainShows(e["id"], plainInt(item.id)) }) {
				t.Errorf("%s gave %v, %v; want %d entities", filter, got.Entities, err, len(want))
			}
		}
		for _, column := range plainColumns {
			for _, kind := range slices.Compact([]plainKind{column.kind, plainAlike[column.kind]}) {
				for _, sample := range plainSamples[kind] {
					for _, operator := range []string{"=", "!=", "<", "<=", ">", ">="} {
						check(column.name, operator, plainConstant(kind.literal(sample), kind.parse(sample)))
					}
				}
			}
		}
	})
}

func plainSkipBeyond(t *rapid.T) {
	switch raised := recover(); raised.(type) {
	case nil:
	case plainBeyond:
		t.Skip("a number has more digits than SQLite keeps")
	default:
		panic(raised)
	}
}

func plainCheck(t *rapid.T, call any, got []map[string]any, err error, want [][]any) {
	if err != nil || len(got) != len(want) {
		t.Fatalf("%+v\ngave %d rows and the error %v, want %d rows", call, len(got), err, len(want))
	}
	for i, row := range want {
		for j, v := range row {
			if shown := got[i][fmt.Sprint("c", j)]; !plainShows(shown, v) {
				t.Fatalf("%+v\nrow %d has c%d = %v, want %v\ngot %v\nwant %v", call, i, j, shown, v, got[i], row)
			}
		}
	}
}

// plainNamed returns items for terms, named c0, c1… from first on.
func plainNamed(first int, terms []plainTerm) (items []string) {
	for i, term := range terms {
		items = append(items, fmt.Sprintf("%s as c%d", term.source, first+i))
	}
	return items
}

func plainValues(terms []plainTerm, items ...*plainItem) (values []any) {
	for _, term := range terms {
		values = append(values, term.value(items...))
	}
	return values
}

func (g plainGenerator) filter() plainTerm {
	if plainPick(g, false, false, true) {
		return plainConstant("", true)
	}
	return g.term(plainBooleans)
}

func (g plainGenerator) ending() string {
	return plainPick(g, "", " desc", " nulls first", " desc nulls first")
}

func plainSearch(g plainGenerator, items []*plainItem) (search abi.Search, rows [][]any) {
	id := plainTerm{"_id", func(items ...*plainItem) any { return plainInt(items[0].id) }}
	filter, props, endings := g.filter(), []plainTerm{g.any(), g.any(), g.any(), id}, []string{g.ending(), g.ending()}
	for _, item := range filter.keep(items) {
		rows = append(rows, plainValues(props, item))
	}
	slices.SortStableFunc(rows, func(a, b []any) int {
		return cmp.Or(plainSort(a[0], b[0], endings[0]), plainSort(a[1], b[1], endings[1]))
	})
	second := props[1].source
	if plainNumber(second) != nil { // it would be taken for a position
		second = "c1"
	}
	return abi.Search{Type: "item", Filter: filter.source, Props: plainNamed(0, props), Sort: []string{"c0" + endings[0], second + endings[1]}}, rows
}

func plainGrouping(g plainGenerator, items []*plainItem) (aggregate abi.Aggregate, rows [][]any) {
	over := plainGenerator{t: g.t, depth: g.depth, grouped: true}
	filter, having, ending := g.filter(), over.filter(), g.ending()
	keys := []plainTerm{g.any(), g.any()}[:plainPick(g, 1, 2, 0)]
	measures := []plainTerm{over.any(), over.any(), {"count(*)", func(items ...*plainItem) any { return plainInt(len(items)) }}}
	for _, group := range plainGroups(keys, filter.keep(items)) {
		if plainHolds(having.value(group...)) {
			rows = append(rows, append(plainValues(keys, group...), plainValues(measures, group...)...))
		}
	}
	slices.SortStableFunc(rows, func(a, b []any) int { return plainSort(a[len(keys)], b[len(keys)], ending) })
	return abi.Aggregate{
		Type: "item", Filter: filter.source, GroupBy: plainNamed(0, keys), Measures: plainNamed(len(keys), measures),
		Having: having.source, Sort: []string{fmt.Sprint("c", len(keys), ending)},
	}, rows
}

// plainGroups returns the groups in the order of their keys. With no key there is always one.
func plainGroups(keys []plainTerm, items []*plainItem) (groups [][]*plainItem) {
	if len(keys) == 0 {
		return [][]*plainItem{items}
	}
	order := func(a, b *plainItem) int {
		return slices.CompareFunc(plainValues(keys, a), plainValues(keys, b), func(a, b any) int { return plainSort(a, b, "") })
	}
	slices.SortStableFunc(items, order)
	for i, item := range items {
		if i == 0 || order(items[i-1], item) != 0 {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], item)
	}
	return groups
}
