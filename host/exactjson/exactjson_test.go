package exactjson_test

import (
	"testing"

	"cellarer/host/exactjson"
)

func TestJSONComesBackAsItWas(t *testing.T) {
	const text = `{"html":"<b>&</b>","numbers":[9007199254740993,1.50]}`
	if got := exactjson.Encode(exactjson.Value([]byte(text + "\n"))); string(got) != text {
		t.Errorf("got %s", got)
	}
	for _, wrong := range []string{"", "[1", "1 2", "{} x", "[]]"} {
		if got := exactjson.Value([]byte(wrong)); got != nil {
			t.Errorf("%q was read as %v", wrong, got)
		}
	}
}
