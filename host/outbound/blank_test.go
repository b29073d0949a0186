package outbound

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"html"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestEveryUsualEchoIsBlanked(t *testing.T) {
	quote := func(text string) string {
		quoted, _ := json.Marshal(text)
		return string(quoted)
	}
	echoes := map[string]func(string) string{
		"plain": strings.Clone, "upper": strings.ToUpper, "query": url.QueryEscape, "path": url.PathEscape, "html": html.EscapeString, "json": quote,
		"json twice":  func(s string) string { return quote(quote(s)) },
		"query twice": func(s string) string { return url.QueryEscape(url.PathEscape(s)) },
		"php":         func(s string) string { return strings.ReplaceAll(quote(s), "/", `\/`) },
		"hex":         func(s string) string { return hex.EncodeToString([]byte(s)) },
		"base64":      func(s string) string { return quote(base64.StdEncoding.EncodeToString([]byte(s))) },
		"base64url":   func(s string) string { return base64.RawURLEncoding.EncodeToString([]byte(s)) },
	}
	rapid.Check(t, func(t *rapid.T) {
		secret := Secret{Value: rapid.StringMatching(`[!-~][ -~]{4,30}[!-~]`).Draw(t, "secret")}
		if err := secret.Check(); err != nil {
			t.Fatal(err)
		}
		b := newBlanker([]Secret{secret})
		before := rapid.StringMatching(`é{0,3}`).Draw(t, "before")
		for name, echo := range echoes {
			text := echo(before + secret.Value + "é")
			got := b.blankText(text)
			if rest := len(got) - len(Blanked); !strings.Contains(got, Blanked) || rest > len(echo(before+"é"))+4 {
				t.Fatalf("%s: %s became %s", name, text, got)
			}
		}
	})
}

func TestOverlappingSecretsAreBlankedWhole(t *testing.T) {
	b := newBlanker([]Secret{{Value: "abcdef"}, {Value: "cdefghij"}})
	if got, want := b.blankText("Ž abcdefghij, ABCDEF, abcde"), "Ž [secret], [secret], abcde"; got != want {
		t.Errorf("got %q; want %q", got, want)
	}
}

func TestSecretCheck(t *testing.T) {
	for _, bad := range []string{"short", "two\nlines", " spaced ", "příliš", strings.Repeat("x", MaxSecretSize+1)} {
		if (Secret{Value: bad}).Check() == nil {
			t.Errorf("%.20q passes", bad)
		}
	}
	longest := Secret{Value: strings.Repeat("/", MaxSecretSize)}
	if got := newBlanker([]Secret{longest}).blankText(longest.Value); got != Blanked {
		t.Errorf("the longest secret became %.20s", got)
	}
}
