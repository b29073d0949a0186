package wellformed_test

import (
	"encoding/json"
	"strings"
	"testing"

	"cellarer/internal/wellformed"
)

func TestItAgreesWithTheStandardLibrary(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	for _, text := range []string{
		``, ` {} `, `{}{}`, `{"a":1,"a":2}`, `"\ud800"`, "\"\xff\"", "\"\n\"", `[1,]`, `01`, `1e400`, `nul`,
		nested(10_000), nested(10_001), strings.Repeat("[", 16<<20),
	} {
		if got, want := wellformed.JSON([]byte(text)), json.Valid([]byte(text)); got != want {
			t.Errorf("%.40q is well formed: %v, want %v", text, got, want)
		}
	}
	if !wellformed.JSON([]byte(nested(wellformed.MaxDepth))) || wellformed.JSON([]byte(nested(wellformed.MaxDepth+1))) {
		t.Error("MaxDepth is not where the library gives up")
	}
	if wellformed.UTF8([]byte("\"\xff\"")) || !wellformed.UTF8([]byte(`"ž"`)) {
		t.Error("UTF8 does not tell the encodings apart")
	}
}
