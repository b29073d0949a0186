package entities_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cellarer/host/entities"
	"cellarer/host/store/storetest"
)

// numbers is a table n of the numbers from 1 up.
func numbers(count int) string {
	return "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < " + strconv.Itoa(count) + ") "
}

func TestLargeResultsAreCutAtWholeEntities(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		r := newReader(t, engine.New(t, "CREATE TABLE t (id integer PRIMARY KEY, body text)",
			numbers(300)+"INSERT INTO t SELECT i, i || '"+strings.Repeat("ž", 300)+"' FROM n",
			"INSERT INTO t VALUES (1000, '"+strings.Repeat("long ", 40_000)+"end')"))
		seen, cursor := 0, ""
		for more := true; more; more = cursor != "" {
			args := `{"type":"t","filter":"id < 1000","limit":1000,"sort":["body desc"],"cursor":"` + cursor + `"}`
			page := r.list("search_entities", args)
			if size := len(r.Call("search_entities", args)); size > entities.MaxResult || page.Count != 300 || page.Truncated != (page.NextCursor != "") {
				t.Fatalf("a page of %d bytes, count %d, truncated %t", size, page.Count, page.Truncated)
			}
			seen, cursor = seen+len(page.Entities), page.NextCursor
		}
		if seen != 300 {
			t.Errorf("paging gave %d entities", seen)
		}
		for _, call := range [][2]string{{"get_entity", `{"type":"t","id":1000}`}, {"search_entities", `{"type":"t","filter":"id = 1000"}`}} {
			if result := r.answers(call[0], call[1], `"truncated":true`, "substr(", "more characters"); len(result) > entities.MaxResult {
				t.Errorf("%s gave %d bytes", call[0], len(result))
			}
		}
		r.answers("get_entity", `{"type":"t","id":1000,"props":["substr(body, 200001) as rest"]}`, `"rest":"end"`)

		groups := r.list("aggregate_entities", `{"type":"t","filter":"id < 1000","group_by":["body"]}`)
		if !groups.Truncated || groups.NextSkip != len(groups.Rows) {
			t.Errorf("%d groups, truncated %t, next_skip %d", len(groups.Rows), groups.Truncated, groups.NextSkip)
		}
		r.refuses("search_entities", `{"type":"t","cursor":"nonsense"}`, "invalid", "cursor")
	})
}

func TestWordsAreFoundAlikeOnBothEngines(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		r := newReader(t, engine.New(t, `CREATE TABLE a (id integer PRIMARY KEY, first text, last text); CREATE TABLE b (id integer PRIMARY KEY, name text);
			INSERT INTO a VALUES (1, 'Łukasz', 'ŽÁK'), (2, 'Zak_owski', NULL), (3, 'Kozak', 'x'), (4, 'e`+"\u0301"+`clair', 'Ωμέγα'), (5, 'a.b*c', '日本語');`,
			numbers(60_000)+"INSERT INTO b SELECT i, CASE WHEN i % 20000 = 0 THEN 'rare zak' ELSE 'common' END FROM n"))
		for query, want := range map[string]string{
			"zak": "1 2", "ZÁK luk": "1", "owski": "2", "éclair": "4", "clair": "", "ωμεγα": "4", "b*c": "5", "日本": "5", "zak nobody": "",
		} {
			var ids []string
			for _, entity := range r.list("search_entities", `{"type":"a","query":"`+query+`"}`).Entities {
				ids = append(ids, string(entity["_id"]))
			}
			if got := strings.Join(ids, " "); got != want {
				t.Errorf("%q found %q, want %q", query, got, want)
			}
		}
		r.answers("search_entities", `{"type":"b","query":"rare","sort":["id desc"],"limit":2}`, `[{"_id":60000,`, `{"_id":40000,`, `"count":3,`, "next_cursor")
		r.answers("search_entities", `{"type":"b","query":"common","limit":1,"skip":5}`, `[{"_id":6,`, `"count":59997,`)
		r.answers("search_entities", `{"type":"b","query":"absent"}`, `"entities":[],"count":0,`)
		first := r.list("search_entities", `{"query":"zak","limit":3}`)
		r.answers("search_entities", `{"query":"zak","limit":3,"cursor":"`+first.NextCursor+`"}`, `[{"_type":"b","_id":40000,`, `"count":5,`)
		r.refuses("search_entities", `{"filter":"id = 1"}`, "invalid", "type")
	})
}

func TestSchemaOfFiveHundredTablesStaysUsable(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		var script strings.Builder
		for i := range 500 {
			fmt.Fprintf(&script, "CREATE TABLE business_object_%03d (id integer PRIMARY KEY, parent_id integer REFERENCES business_object_000, only_in_%d integer", i, i)
			for j := range 17 {
				fmt.Fprintf(&script, ", some_property_%d date", j)
			}
			script.WriteString(");")
		}
		r := newReader(t, engine.New(t, "BEGIN;"+script.String()+"COMMIT"))

		var overview struct{ Types []struct{ Properties string } }
		result := r.answers("list_entity_types", `{}`, `"count":500`, "get_entity_type")
		if err := json.Unmarshal([]byte(result), &overview); err != nil || len(overview.Types) != 500 || len(result) > entities.MaxResult {
			t.Errorf("the list has %d types in %d bytes: %v", len(overview.Types), len(result), err)
		}
		r.answers("list_entity_types", `{"query":"only 499"}`, `only_in_499 integer`, `"count":1`)

		types := 0
		for uri := "cellarer://schema"; uri != ""; {
			read, err := r.Session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri})
			if err != nil {
				t.Fatal(err)
			}
			text := read.Contents[0].Text
			if len(text) > entities.MaxResult {
				t.Errorf("%s has %d bytes", uri, len(text))
			}
			types, uri = types+strings.Count(text, "- **"), regexp.MustCompile(`cellarer://schema\?page=\d+`).FindString(text)
		}
		if types != 500 {
			t.Errorf("the pages hold %d types", types)
		}
	})
}
