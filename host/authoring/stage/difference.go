package stage

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/cockroachdb/apd/v3"

	"cellarer/host/exactjson"
)

// difference names the first place where got lacks what want has, if any.
func difference(place string, got, want any) string {
	switch want := want.(type) {
	case map[string]any:
		if got, ok := got.(map[string]any); ok {
			return memberDifference(place, got, want)
		}
	case []any:
		if got, ok := got.([]any); ok {
			return itemDifference(place, got, want)
		}
	case json.Number:
		if got, ok := got.(json.Number); ok && sameNumber(got, want) {
			return ""
		}
	default:
		if got == want {
			return ""
		}
	}
	return fmt.Sprintf("%s is %s, but should be %s", place, exactjson.Encode(got), exactjson.Encode(want))
}

func memberDifference(place string, got, want map[string]any) string {
	for _, name := range slices.Sorted(maps.Keys(want)) {
		member, ok := got[name]
		if !ok {
			return fmt.Sprintf("%s has no %q", place, name)
		}
		if found := difference(place+"."+name, member, want[name]); found != "" {
			return found
		}
	}
	return ""
}

func itemDifference(place string, got, want []any) string {
	if len(got) != len(want) {
		return fmt.Sprintf("%s has %d items, but should have %d", place, len(got), len(want))
	}
	for i := range want {
		if found := difference(fmt.Sprintf("%s[%d]", place, i), got[i], want[i]); found != "" {
			return found
		}
	}
	return ""
}

func sameNumber(a, b json.Number) bool {
	x, _, errX := apd.NewFromString(a.String())
	y, _, errY := apd.NewFromString(b.String())
	return errX == nil && errY == nil && x.Cmp(y) == 0
}
