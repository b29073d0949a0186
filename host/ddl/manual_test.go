package ddl_test

import (
	"encoding/json"
	"regexp"
	"testing"

	"github.com/google/go-cmp/cmp"

	"cellarer/docs"
	"cellarer/sdk/abi"
)

func TestTheManualsExamplesRun(t *testing.T) {
	each(t, people, func(s *site) {
		page, err := docs.Manual.ReadFile("changing-the-schema.md")
		s.host.Check(err)
		var result string
		for _, example := range regexp.MustCompile("(?s)```json (\\w+)\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
			if example[1] != "result" {
				result = s.Call(example[1], example[2])
				continue
			}
			var got, want abi.ModelWritten
			s.host.Check(json.Unmarshal([]byte(result), &got))
			s.host.Check(json.Unmarshal([]byte(example[2]), &want))
			if diff := cmp.Diff(want.Affected, got.Affected); diff != "" {
				s.t.Error(diff)
			}
		}
		s.holds("part.stock", `[120,null]`)
		s.holds("part.number", `["P-001","P-002"]`)
	})
}
