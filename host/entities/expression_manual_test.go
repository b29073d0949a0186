package entities_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"cellarer/docs"
	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

// expectExpression checks the JSON that an expression gives on entity 1 of a type, or as a measure over all of them.
func (s *expressionSource) expectExpression(typeName, expression, want string, measure bool) {
	s.t.Helper()
	params, items := map[string]any{"ids": []int{1, 2}, "n": 3}, []string{expression + " as v"}
	var call any = abi.Search{Type: typeName, Filter: "id = 1", Params: params, Props: items}
	if measure {
		call = abi.Aggregate{Type: typeName, Measures: items}
	}
	result, err := s.read(call)
	rows := append(result.Entities, result.Rows...)
	if err != nil || len(rows) != 1 {
		s.t.Errorf("%s gave %v, %v", expression, rows, err)
	} else if got, err := json.Marshal(rows[0]["v"]); err != nil || string(got) != want {
		s.t.Errorf("%s gave %s, want %s", expression, got, want)
	}
}

func TestExpressionManual(t *testing.T) {
	page, err := docs.Manual.ReadFile("expressions.md")
	if err != nil {
		t.Fatal(err)
	}
	find := func(pattern, text string) [][]string {
		found := regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1)
		if found == nil {
			t.Fatalf("the page has nothing like %s", pattern)
		}
		return found
	}
	sample, calls := find("(?s)```sql\n(.*?)```", string(page))[0][1], find("(?s)```json\n(.*?)```", string(page))
	tables := find(`(?s)\| (Expression|Measure) \| Gives .*?\n\n`, string(page))
	examples := regexp.MustCompile("(?m)^\\| `(.+?)` \\| `(.+?)` \\|")
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		source := openExpressionSource(t, engine, sample)
		for _, table := range tables {
			rows := examples.FindAllStringSubmatch(table[0], -1)
			if lines := strings.Count(table[0], "\n|"); len(rows) != lines-1 {
				t.Errorf("only %d examples were read in %s", len(rows), table[0])
			}
			for _, row := range rows {
				source.expectExpression("invoice", strings.ReplaceAll(row[1], `\|`, "|"), row[2], table[1] == "Measure")
			}
		}
		for i, call := range []struct{ operation, want string }{
			{"search_entities", `[{"_id":3,"total":25,"customer":"Åse Berg"},{"_id":1,"total":13.86,"customer":"Åse Berg"}]`},
			{"aggregate_entities", `[{"month":"2021-01","n":2,"total":15.85}]`},
		} {
			if got, err := source.gate.Do(t.Context(), &source.call, call.operation, []byte(calls[i][1])); err != nil || !strings.Contains(string(got), call.want) {
				t.Errorf("%s gave %s, %v", calls[i][1], got, err)
			}
		}
	})
}
