package modelling_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"cellarer/host/model"
	"cellarer/host/store/storetest"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

var (
	firstSeed = flag.Uint64("schema.seed", 1, "the first seed of TestAnySequenceOfChangesKeepsTheData")
	seeds     = flag.Uint64("schema.runs", 2, "how many seeds it runs")
)

// attached is what another program has made, in SQL that both engines take.
const attached = `
	CREATE TABLE older (id BIGINT PRIMARY KEY, p VARCHAR(10) NOT NULL DEFAULT 'it''s' UNIQUE, q NUMERIC(8,2) DEFAULT -1.5, "order" DATE DEFAULT CURRENT_DATE);
	CREATE TABLE old (id BIGINT PRIMARY KEY, p BIGINT, q TEXT, "order" BOOLEAN DEFAULT TRUE, FOREIGN KEY (p) REFERENCES older (id) ON DELETE CASCADE);
	CREATE INDEX theirs ON old (q, p);
	INSERT INTO older VALUES (1, '1', 1.25, '2021-01-31'), (2, 'red', NULL, NULL), (3, '2021-02-01', 3, NULL);
	INSERT INTO old VALUES (1, 2, '3', TRUE), (2, NULL, 'x', FALSE), (3, 2, NULL, NULL)`

// TestAnySequenceOfChangesKeepsTheData makes the same changes on both engines. They must agree in
// everything, a value may change only where the result said so, and the model must survive a move.
func TestAnySequenceOfChangesKeepsTheData(t *testing.T) {
	t.Parallel()
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			p := &pair{t: t, offices: [2]*office{newOffice(t, storetest.SQLite, attached), newOffice(t, storetest.Postgres, attached)}}
			c, kept := chance{rand.New(rand.NewPCG(seed, 0))}, 0
			for range 40 {
				o := outlineOf(p.export())
				for i := 0; i < 2 && len(o.types) > 0; i++ {
					p.try("write_entities", c.entity(o, pick(c, o.types...), 1+c.IntN(5)))
				}
				call := &abi.WriteModel{AllowDataLoss: !c.oneIn(3), DryRun: c.oneIn(10)}
				for range pick(c, 1, 1, 2) {
					c.change(o, call)
				}
				if p.change(o, call) {
					kept++
				}
			}
			if kept < 8 {
				t.Errorf("only %d changes were made", kept)
			}
			p.checkMove()
		})
	}
}

// pair is one database on both engines.
type pair struct {
	t       *testing.T
	offices [2]*office
}

// agree returns what both engines give.
func agree[T any](p *pair, what string, of func(*office) T) T {
	p.t.Helper()
	sqlite, postgres := of(p.offices[0]), of(p.offices[1])
	if diff := cmp.Diff(sqlite, postgres); diff != "" {
		p.t.Fatalf("%s differs (-SQLite +PostgreSQL):\n%s", what, diff)
	}
	return sqlite
}

func spell(items []abi.Item) (lines []string) {
	for _, item := range items {
		lines = append(lines, item.Kind+" "+item.ID+" "+string(item.Set))
	}
	return lines
}

func (p *pair) export() (items []abi.Item) {
	agree(p, "the model", func(o *office) []string { items = o.export(""); return spell(items) })
	return items
}

// outcome is how many entities a call said that it changes or loses something in, by element.
type outcome struct {
	Failed        bool
	Changed, Lost map[string]int64
}

func (p *pair) try(tool, args string) outcome {
	p.t.Helper()
	p.t.Log(tool, strings.ReplaceAll(args, cleared, ""))
	return agree(p, "the outcome", func(o *office) outcome {
		result, err := o.Try(tool, args)
		if err != nil {
			if p.t.Log("  ", err); err.Code == abi.CodeUnavailable || strings.Contains(err.Message, "database refused") {
				p.t.Fatal("the source refused what should have been foreseen")
			}
			return outcome{Failed: true}
		}
		said := outcome{Changed: map[string]int64{}, Lost: map[string]int64{}}
		for _, effect := range decode[struct{ Affected []abi.Effect }](p.t, result).Affected {
			if effect.Loss {
				said.Lost[effect.Element] += effect.Entities
			} else if strings.Contains(effect.What, "default") || strings.Contains(effect.What, "numbered") {
				said.Changed[effect.Element] += effect.Entities
			}
		}
		return said
	})
}

// data has each property's values by their entities' ids.
type data map[string]map[float64]any

func (p *pair) data(types []string) data {
	return agree(p, "the data", func(o *office) data {
		all := data{}
		for _, name := range types {
			for _, entity := range decode[struct{ Entities []map[string]any }](p.t, o.Call("search_entities", fmt.Sprintf(`{"type":%q}`, name))).Entities {
				for property, v := range entity {
					if id := name + "." + property; all[id] == nil {
						all[id] = map[float64]any{entity["id"].(float64): v}
					} else {
						all[id][entity["id"].(float64)] = v
					}
				}
			}
		}
		return all
	})
}

// change makes a call, checks what became of the data, and reports whether the call was kept.
func (p *pair) change(o outline, call *abi.WriteModel) bool {
	before, was := p.data(o.types), spell(p.export())
	said := p.try("write_model", encode(p.t, call))
	items := p.export()
	after := p.data(outlineOf(items).types)
	if said.Failed || call.DryRun {
		if diff := cmp.Diff(before, after) + cmp.Diff(was, spell(items)); diff != "" {
			p.t.Fatalf("a call that was not kept left:\n%s", diff)
		}
		return false
	}
	if len(said.Lost) > 0 && !call.AllowDataLoss {
		p.t.Fatalf("%v was lost without leave", said.Lost)
	}
	for id, values := range before {
		typeName, _, _ := strings.Cut(id, ".")
		updates := slices.DeleteFunc(slices.Clone(call.Update), func(item abi.Item) bool { return item.ID != id })
		counts := slices.ContainsFunc(updates, func(item abi.Item) bool { return strings.Contains(string(item.Set), "counter") })
		var lost, filled int64
		for entity, old := range values {
			switch now := after[id][entity]; {
			case cmp.Equal(old, now) || said.Lost[typeName] > 0 || gist(old) == gist(now) && (len(updates) > 0 || after[id] == nil):
			case gist(old) != nothing:
				lost++
			case !counts:
				filled++
			}
		}
		if lost > said.Lost[id] || filled > said.Changed[id] {
			p.t.Fatalf("%s was %v and is %v, but the result said %+v", id, values, after[id], said)
		}
	}
	return true
}

const nothing = "no value"

var counted = regexp.MustCompile(`^N-0*(-?\d+)$`)

// gist is what a value says, whatever type holds it.
func gist(v any) string {
	var parts []string
	switch v := v.(type) {
	case nil:
	case bool:
		return value.Bool(v).String()
	case float64:
		return value.Real(v).String()
	case []any:
		for _, item := range v {
			parts = append(parts, gist(item))
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			parts = append(parts, strings.TrimPrefix(key+":", model.DefaultLanguage+":")+gist(v[key]))
		}
	case string:
		var inner any
		if json.Unmarshal([]byte(v), &inner) == nil && inner != nil {
			return gist(inner)
		}
		return strings.TrimSuffix(counted.ReplaceAllString(strings.Replace(v, "yes", "1", 1), "$1"), "T00:00:00")
	}
	if parts == nil {
		return nothing
	}
	return strings.Join(parts, " ")
}

// checkMove imports the model into an empty database of each engine, and writes it back where it came from.
func (p *pair) checkMove() {
	items := p.export()
	for _, engine := range []storetest.Engine{storetest.SQLite, storetest.Postgres} {
		o := newOffice(p.t, engine)
		_, err := o.host.Modelling.Import(p.t.Context(), o.agent(), &abi.WriteModel{Create: items})
		o.host.Check(err)
		if diff := cmp.Diff(spell(items), spell(o.export(""))); diff != "" {
			p.t.Errorf("moving the model to %s changed it:\n%s", engine.Name, diff)
		}
	}
	schema := slices.DeleteFunc(slices.Clone(items), func(item abi.Item) bool { return item.Kind == string(model.FormKind) })
	for _, o := range p.offices {
		if len(schema) > 0 {
			has(p.t, o.Call("write_model", encode(p.t, abi.WriteModel{Update: schema, DryRun: true})), `!"ddl"`, `!"affected"`)
		}
	}
}
