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

func TestTheManualOfPropertyTypes(t *testing.T) {
	t.Parallel()
	page, err := docs.Manual.ReadFile("property-types.md")
	if err != nil {
		t.Fatal(err)
	}
	calls := regexp.MustCompile("(?s)```json (\\w+)\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	tables := regexp.MustCompile(`(?s)\| Expression \| Gives .*?\n\n`).FindAllString(string(page), -1)
	examples := regexp.MustCompile("(?m)^\\| `(.+?)` \\| `(.+?)` \\|").FindAllStringSubmatch(strings.Join(tables, ""), -1)
	if rows := strings.Count(strings.Join(tables, ""), "\n| `"); rows == 0 || len(examples) != rows {
		t.Fatalf("%d of %d examples were read", len(examples), rows)
	}
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		d := newDesk(t, engine)
		for _, call := range calls {
			d.play(deskStep{tool: call[1], args: call[2]})
		}
		for _, example := range examples {
			args, err := json.Marshal(abi.Search{Type: "job", Props: []string{example[1] + " as v"}})
			d.Check(err)
			d.play(deskStep{tool: "search_entities", args: string(args), want: `"v":` + example[2] + "}"})
		}
	})
}
