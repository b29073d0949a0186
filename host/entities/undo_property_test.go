package entities_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cellarer/host/store"
	"cellarer/host/store/storetest"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// tangle has every reaction to a deletion, rings, and keys of each shape. Node 1 and 2 refer to each other.
const tangle = `
	CREATE TABLE node (id AUTO PRIMARY KEY, parent integer REFERENCES node ON DELETE CASCADE, friend integer REFERENCES node ON DELETE SET NULL,
		boss integer REFERENCES node, code text UNIQUE, price numeric(8,2), ratio double precision, data BYTES, at MOMENT, doc json,
		next integer GENERATED ALWAYS AS (id + 1) STORED);
	CREATE TABLE part (node integer NOT NULL REFERENCES node ON DELETE CASCADE, name text NOT NULL, qty integer CHECK (qty < 90),
		spare integer DEFAULT 1 REFERENCES node ON DELETE SET DEFAULT, PRIMARY KEY (node, name));
	CREATE TABLE piece (id uuid PRIMARY KEY, node integer, part text, FOREIGN KEY (node, part) REFERENCES part ON DELETE SET NULL);
	CREATE TABLE log (node integer REFERENCES node ON DELETE CASCADE, other integer REFERENCES node ON DELETE SET NULL, note text, doc json);
	INSERT INTO node (id, parent, friend, boss, code, price) VALUES (1, NULL, NULL, NULL, 'a', 1.5), (2, 1, 1, NULL, 'b', 0), (3, 1, 2, NULL, NULL, NULL),
		(4, 4, 3, 4, 'd', 2), (5, 4, 5, NULL, NULL, 3), (6, NULL, 4, 5, NULL, 3);
	UPDATE node SET parent = 2 WHERE id = 1;
	INSERT INTO part VALUES (2, 'x', 1, 4), (3, 'a,%', 2, 3), (5, 'x', 3, 6);
	INSERT INTO piece VALUES ('00000000-0000-0000-0000-000000000001', 2, 'x'), ('00000000-0000-0000-0000-000000000002', 3, 'a,%');
	INSERT INTO log VALUES (2, 5, 'twin', '{"a":  1}'), (2, 5, 'twin', '{"a":  1}'), (6, 3, NULL, NULL), (NULL, 4, '', 'null')`

const (
	tangleInSQLite = `ALTER TABLE node ADD extra; ALTER TABLE node ADD tags TEXT; ALTER TABLE node ADD mood TEXT;
		UPDATE node SET price = 'n/a', ratio = 9e999, data = 'text', at = 1700000000, doc = '{broken', extra = 1.0 WHERE id = 2;
		UPDATE node SET price = 0.30000000000000004, ratio = x'00ff', data = x'', at = '2021-01-01', extra = -0.0, code = CAST(x'ff00fe' AS TEXT) WHERE id = 3;
		UPDATE node SET extra = '1', ratio = 5e-324, mood = 'a' || char(0, 8232, 65533) || '\u0000' WHERE id = 5;
		UPDATE part SET qty = 1.5 WHERE node = 5`
	tangleInPostgres = `CREATE TYPE mood AS ENUM ('calm', 'glad');
		ALTER TABLE node ADD extra jsonb, ADD tags text[], ADD mood mood, ADD ticket integer GENERATED ALWAYS AS IDENTITY, ADD span interval, ADD cash money, ADD small real, ADD grid integer[], ADD zoned timestamptz;
		UPDATE node SET price = 'NaN', ratio = '-Infinity', data = '\x00ff', at = 'infinity', doc = '{"b": 1,  "b": 2}', extra = 'null', tags = '{NULL,"NULL","a\"b"}', mood = 'glad' WHERE id = 2;
		UPDATE node SET ratio = '-0', data = '', at = '0044-03-15 BC', span = '1 mon -2 days 00:00:00.5', cash = 1234.5, small = 0.1, grid = '[0:1][2:2]={{1},{2}}', zoned = '2021-01-01 10:00+02' WHERE id = 3;
		UPDATE node SET ratio = 'NaN', tags = '{}', extra = '"\u2028"', small = 3.4e38 WHERE id = 5`
)

// tangleValues are what the generated writes give, as JSON.
var tangleValues = map[string]map[string][]string{
	"node": {
		"parent": tangleNodes, "friend": tangleNodes, "boss": tangleNodes, "code": {`"a"`, `"c"`, `""`, `"ž\"\\"`}, "price": {"0", "12.34", "-1"},
		"ratio": {"0.1", "1", "1e300"}, "data": {`""`, `"AP8A"`}, "at": {`"2024-02-29T23:59:59.5"`}, "doc": {`{"a":[1]}`, `"x"`, "7"},
		"extra": {"1", `"1"`, "2.5"}, "tags": {`"[\"a\",null]"`, `"[]"`}, "mood": {`"calm"`, `"glad"`},
	},
	"part":  {"qty": {"1", "95"}, "spare": tangleNodes},
	"piece": {"node": {"2", "5"}, "part": {`"x"`}},
	"log":   {"node": tangleNodes, "other": tangleNodes, "note": {`"twin"`, `""`}},
}

var tangleNodes = []string{"1", "2", "3", "4", "5", "6", "7"}

func tanglePick(t *rapid.T, choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "") }

func tangleChange(t *rapid.T) string {
	name, node := tanglePick(t, "node", "node", "node", "part", "piece", "log"), tanglePick(t, tangleNodes...)
	var values []string
	for _, property := range rapid.SliceOfNDistinct(rapid.SampledFrom(slices.Sorted(maps.Keys(tangleValues[name]))), 1, 3, rapid.ID).Draw(t, "") {
		values = append(values, fmt.Sprintf("%q:%s", property, tanglePick(t, append([]string{"null"}, tangleValues[name][property]...)...)))
	}
	op := tanglePick(t, "create", "update", "upsert", "delete", "compute")
	chosen := fmt.Sprintf(`"filter":"node %s %s"`, tanglePick(t, "=", "<=", "!="), node)
	switch {
	case name == "node" && rapid.Bool().Draw(t, "by id"):
		chosen = `"id":` + node
	case name == "node":
		chosen = strings.Replace(chosen, "node", "id", 1)
	case name == "part" && (op == "create" || op == "upsert"):
		values = append(values, `"node":`+node, `"name":`+tanglePick(t, `"x"`, `"a,%"`))
	}
	switch given := `"values":{` + strings.Join(values, ",") + "}"; {
	case op == "compute":
		return `{"op":"update","type":"node","filter":"id <= ` + node + `","set":{"price":"id / 3","code":"code || id","friend":"parent"}}`
	case op == "delete":
		return fmt.Sprintf(`{"op":"delete","type":%q,%s}`, name, chosen)
	case op == "update":
		return fmt.Sprintf(`{"op":"update","type":%q,%s,%s}`, name, chosen, given)
	case name == "node" && (op == "upsert" || strings.HasPrefix(chosen, `"id"`)):
		return fmt.Sprintf(`{"op":%q,"type":"node","id":%s,%s}`, op, node, given)
	default:
		return fmt.Sprintf(`{"op":%q,"type":%q,%s}`, op, name, given)
	}
}

// tangleCall draws a call. It gives each change by filter the `expect` that a dry run reports.
func tangleCall(t *rapid.T, d *desk) (op, args string) {
	node := `{"type":"node","id":` + tanglePick(t, tangleNodes...)
	switch rapid.IntRange(0, 9).Draw(t, "tool") {
	case 8:
		return "write_attachment", node + `,"name":"a",` + tanglePick(t, `"text":"a"`, `"content_base64":"AP8="`, `"delete":true`) + "}"
	case 9:
		return "share_entity", node + "," + tanglePick(t, `"sharing":"public"`, `"with":"bob","level":"owner"`, `"with":"bob","level":"noaccess"`, `"with":"bob","level":"none"`) + "}"
	}
	changes := strings.Join(rapid.SliceOfN(rapid.Custom(tangleChange), 1, 3).Draw(t, "changes"), ",")
	result, _ := d.ask("ann", "write_entities", `{"dry_run":true,"changes":[`+changes+"]}") // the real call will fail alike
	parts := strings.Split(changes, `"filter"`)
	changes = parts[0]
	for i, part := range parts[1:] {
		if matched := writtenIn(result).Matched; i < len(matched) {
			changes += fmt.Sprintf(`"expect":%d,`, matched[i])
		}
		changes += `"filter"` + part
	}
	return "write_entities", `{"changes":[` + changes + "]}"
}

// tangleState spells every cell with its storage class, and the bytes of attachments.
func tangleState(t *rapid.T, source store.Source) (lines []string) {
	for _, from := range []string{"node", "part", "piece", "log", "_cellarer_shares", "_cellarer_attachments NATURAL JOIN _cellarer_contents"} {
		err := source.Query(t.Context(), store.Statement{SQL: "SELECT * FROM " + from, Row: func(cells []value.Value) error {
			line := from
			for _, cell := range cells {
				line += fmt.Sprintf(" %d:%d%v%q", cell.Class, cell.Int, cell.Real, cell.Text)
			}
			lines = append(lines, line)
			return nil
		}})
		if err != nil {
			t.Fatal(err)
		}
	}
	slices.Sort(lines)
	return lines
}

func TestUndoRestoresAnySequenceOfWrites(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		d := newDesk(t, engine, tangle, deskPick(engine, tangleInSQLite, tangleInPostgres))
		source, err := store.Open(t.Context(), d.location, false)
		d.Check(err)
		defer source.Close()
		written := 0
		rapid.Check(t, func(t *rapid.T) {
			states, changes := [][]string{tangleState(t, source)}, []string(nil)
			expect := func(state []string, after string) {
				if got := tangleState(t, source); !slices.Equal(got, state) {
					t.Fatalf("after %s:\n%s\nwant\n%s", after, strings.Join(got, "\n"), strings.Join(state, "\n"))
				}
			}
			for range rapid.IntRange(1, 8).Draw(t, "calls") {
				op, args := tangleCall(t, d)
				result, err := d.ask("ann", op, args)
				t.Log(op, args, result, err)
				if refusal, ok := errors.AsType[*abi.Error](err); err != nil && (!ok || refusal.Code == abi.CodeUnavailable) {
					t.Fatal(err)
				}
				if err != nil {
					expect(states[len(states)-1], "a failure")
					continue
				}
				states, changes, written = append(states, tangleState(t, source)), append(changes, changeIn(result)), written+1
			}
			// Back, forth and back again, which leaves the start to the next case.
			for range 3 {
				slices.Reverse(states)
				slices.Reverse(changes)
				for i, change := range changes {
					result, err := d.ask("ann", "undo_change", `{"change_id":"`+change+`"}`)
					if err != nil {
						t.Fatalf("undoing %s: %v", change, err)
					}
					expect(states[i+1], "undoing "+change)
					changes[i] = changeIn(result)
				}
			}
		})
		if written < 50 {
			t.Errorf("only %d of the generated calls wrote", written)
		}
	})
}
