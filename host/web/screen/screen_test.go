package screen

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"cellarer/host/apps"
	"cellarer/host/exactjson"
	"cellarer/host/identity"
	"cellarer/host/model"
	"cellarer/host/web/page"
)

func visitIn(language string) *Visit {
	site := page.NewSite(page.Options{})
	site.Add(Bundle)
	request := httptest.NewRequest(http.MethodGet, "/", nil)
	request.Header.Set("Accept-Language", language)
	return &Visit{Request: site.NewRequest(httptest.NewRecorder(), request), Caller: &identity.Caller{Database: "shop"}}
}

func TestValuesAreShownInThePersonsLanguage(t *testing.T) {
	for _, c := range []struct {
		property      apps.Property
		value, en, cs string
	}{
		{apps.Property{Type: model.DecimalType, Scale: new(2)}, `1234.5`, "1,234.50", "1 234,50"},
		{apps.Property{Type: model.IntegerType}, `"9007199254740993"`, "9,007,199,254,740,993", "9 007 199 254 740 993"},
		{apps.Property{Name: "BirthYear", Type: model.IntegerType}, `1984`, "1984", "1984"},
		{apps.Property{Type: model.TextType}, `"2026-03-01"`, "2026-03-01", "2026-03-01"},
		{apps.Property{Type: model.DateType}, `"2026-03-01"`, "1 Mar 2026", "1. 3. 2026"},
		{apps.Property{Type: model.DateTimeType}, `"2026-03-01T00:30:00+02:00"`, "28 Feb 2026 22:30 UTC", "28. 2. 2026 22:30 UTC"},
		{apps.Property{Type: model.BooleanType, List: true}, `[true, false]`, "Yes; No", "Ano; Ne"},
		{apps.Property{Type: model.TextType, Multilingual: true}, `{"cs": "Židle", "en": "Chair"}`, "Chair", "Židle"},
		{apps.Property{Type: model.TextType, Multilingual: true}, `{"et": "Tool"}`, "Tool", "Tool"},
		{apps.Property{Type: model.RichTextType}, `"<p>a &lt; b</p><p>c</p>"`, "a < b c", "a < b c"},
		{apps.Property{Type: model.BinaryType}, `{"binary": true, "bytes": 2500000}`, "2.5 MB", "2,5 MB"},
		{apps.Property{Type: model.DecimalType}, `"***"`, maskText, maskText},
	} {
		var given any
		if err := exactjson.Decode([]byte(c.value), &given); err != nil {
			t.Fatal(err)
		}
		for language, want := range map[string]string{"en": c.en, "cs": c.cs} {
			if got := strings.ReplaceAll(visitIn(language).Text(&c.property, given), "\u00a0", " "); got != want {
				t.Errorf("%s in %s is %q, want %q", c.value, language, got, want)
			}
		}
	}
}

func TestTextInACellStaysText(t *testing.T) {
	const attack = `"><img src=x>&lt;img&gt;`
	v := visitIn("en")
	for _, p := range []*apps.Property{nil, {Type: model.ChoiceType}, {Type: model.JSONType}, {Type: model.RichTextType}, {Type: model.FileType}, {References: attack}} {
		for _, given := range []any{attack, []any{attack}, map[string]any{"name": attack}, json.Number("1")} {
			if cell := v.Cell(p, given); strings.Contains(string(cell), "<img") {
				t.Errorf("%+v shows %s", p, cell)
			}
		}
	}
}

func TestSanitize(t *testing.T) {
	for given, want := range map[string]string{
		"a < b\nc": "a &lt; b<br/>c",
		`<p id="save" class="button" style="x" onclick="x">a</p>`: "<p>a</p>",
		`</div></div><b>open`: "<b>open</b>",
		`<a href="javascript:x()">a</a><a href="https://a.example/?b&c">b</a>`:          `a<a href="https://a.example/?b&amp;c">b</a>`,
		`<img src="https://a.example/x.png"><img src="data:image/svg+xml;base64,AAAA">`: "",
		`<img src="data:image/png;base64,AAAA" onerror="x" alt="a">`:                    `<img src="data:image/png;base64,AAAA" alt="a"/>`,
		`<form><input form="entity" name="f.x"></form>a`:                                "a",
	} {
		if got := Sanitize(given); got != want {
			t.Errorf("Sanitize(%q) = %q, want %q", given, got, want)
		}
	}
}

// FuzzSanitize reads the result as a browser would, in the middle of a page.
func FuzzSanitize(f *testing.F) {
	for _, seed := range []string{"<table><div><p>a", `<svg><style><img src=x onerror=x>`, `<a href=" javascript:x">`, "</div>a<li><div><li>", "<math><mtext><table><mglyph><style><!--"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		root, err := html.Parse(strings.NewReader(`<main><div>` + Sanitize(text) + `</div><footer></footer></main>`))
		if err != nil {
			t.Skip("it is nested too deeply")
		}
		for n := range root.Descendants() {
			if n.Type != html.ElementNode {
				continue
			}
			if slices.Contains(strings.Fields("script style svg math iframe object embed form input button link meta base"), n.Data) || n.Data == "footer" && n.Parent.Data != "main" {
				t.Fatalf("<%s> in <%s>: %s", n.Data, n.Parent.Data, Sanitize(text))
			}
			for _, a := range n.Attr {
				if !slices.Contains(strings.Fields("href src alt width height colspan rowspan"), a.Key) || strings.HasPrefix(strings.ToLower(strings.TrimSpace(a.Val)), "javascript:") && a.Key != "alt" {
					t.Fatalf("%s=%q", a.Key, a.Val)
				}
			}
		}
	})
}

func FuzzAnyIDSurvivesItsPath(f *testing.F) {
	for _, seed := range []string{"", "~", "..", "new", "a/b", "~2F", "%2E", "ž?#"} {
		f.Add(seed)
	}
	v := visitIn("en")
	f.Fuzz(func(t *testing.T, id string) {
		address, err := url.Parse(v.EntityPath("a", id))
		if err != nil {
			t.Fatal(err)
		}
		folder, last := path.Split(path.Clean(address.Path))
		if folder != "/shop/types/a/" || slices.Contains(reserved, last) || unescape(last) != id {
			t.Errorf("%q has the path %s", id, address)
		}
	})
}
