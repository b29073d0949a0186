package knowledge

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

// digest gives a document's title, and each section's name and searched text.
func digest(doc *Document) []string {
	lines := []string{doc.Title}
	for i, name := range doc.Outline() {
		lines = append(lines, name+": "+oneLine(doc.Sections[i].Plain))
	}
	return lines
}

func mustParse(t *testing.T, path, source string) *Document {
	t.Helper()
	doc, err := Parse(path, []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func TestParse(t *testing.T) {
	for _, c := range []struct {
		name, path, source string
		want               []string
	}{
		{"heading paths", "a.md", "# T\nintro\n## A\na\n#### B\nb\n### C\nc\n## A\nagain\n# Z\nz",
			[]string{"T", "T: intro", "A: a", "A > B: b", "A > C: c", "A (2): again", "Z: z"}},
		{"code is no heading", "a.md", "# T\n```sh\n# comment\n```\n> ## quoted", []string{"T", "T: # comment quoted"}},
		{"underlined headings", "a.md", "T\n===\nx\n\nA\n---\ny", []string{"T", "T: x", "A: y"}},
		{"markup is not searched", "a.md", "[site](https://example.com) <!-- note --> **bold** &lt;x\\> `a\\_b`\n\n<div><script>go()</script>seen</div>",
			[]string{"a", `a: site bold <x> a\_b seen`}},
		{"tables", "a.md", "| a | b |\n|---|---|\n| `x` | y |", []string{"a", "a: a | b x | y"}},
		{"headings keep placeholders", "a.md", "## --tag <name> <Badge text=\"new\"/>\nx\n## `put({})` {#put}\ny", []string{"a", "--tag <name>: x", "put({}): y"}},
		{"YAML front matter", "a.md", "---\nid: a\ntitle: \"The: title\"\ndescription: Short.\ntags: [one, two]\n---\nx",
			[]string{"The: title", "The: title: Short. x one, two"}},
		{"title said twice", "a.md", "---\ntitle: T\n---\n# T\nx", []string{"T", "T: x"}},
		{"another top heading", "a.md", "---\ntitle: T\n---\n# U\nx", []string{"T", "U: x"}},
		{"a landing page", "a.md", "---\nlayout: home\nhero:\n  title: no\n  lead: All your data at hand\n---\n", []string{"a", "a: All your data at hand"}},
		{"TOML front matter", "a.md", "+++\ntitle = 'T'\nweight = 3\ndate = 2026-01-01\n+++\nx", []string{"T", "T: x"}},
		{"broken front matter", "a.md", "---\ntitle: A: b\n---\nx", []string{"A: b", "A: b: x title: A: b"}},
		{"empty front matter", "a.md", "---\n---\nx", []string{"a", "a: x"}},
		{"a rule is no front matter", "a.md", "---\n\nSome text.\n\n---\nmore", []string{"a", "a: Some text. more"}},
		{"an index page", "guide/setup/index.md", "x", []string{"setup", "setup: x"}},
		{"MDX", "a.mdx", "import Tabs from '@theme/Tabs'\nimport Flag from './_flag.mdx'\n\nexport const n = 1\n\n{/* todo */}\n\n<Tabs>\n## A {/* #a */}\n\n    indented\n</Tabs>\n\n<Flag />",
			[]string{"a", "a: ", "A: indented See Flag."}},
		{"prose is no import", "a.md", "import the file from your disk\n\nexport default values too\n\n```js\nimport a from 'b'\n```",
			[]string{"a", "a: import the file from your disk export default values too import a from 'b'"}},
		{"HTML", "a.html", `<title>T | Site</title><header>Site</header><nav>Menu</nav><h1>T</h1><p>x &amp; y_z<h2 id=a_b>A<a href="#a_b">¶</a></h2>` +
			`<pre><code># code</code></pre><table><tr><th>k<th>v<tr><td>1<td>2</table><img alt=pic src="data:image/png;base64,AAAA"><footer>©</footer>`,
			[]string{"T", "T: x & y_z", "A: # code k | v 1 | 2 pic"}},
		{"HTML with a main part", "a.HTM", `<title>T</title><div>Sidebar</div><div role=main><section><h2>A</h2><p>1. # x</div>`, []string{"T", "A: 1. # x"}},
		{"plain text", "notes.txt", "# not *markup*\n\n    <b>\n\nA\n---\n[x](y)", []string{"notes", "notes: # not *markup* <b>", "A: [x](y)"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			if diff := cmp.Diff(c.want, digest(mustParse(t, c.path, c.source))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestParseRefuses(t *testing.T) {
	for _, c := range []struct{ path, source, want string }{
		{"a.pdf", "x", "not Markdown"},
		{"a.md", "P\xf8\xedli\xb9", "save it as UTF-8"},
		{"a.md", "\ufeffP\xf8", "save it as UTF-8"},
		{"a.txt", "a\x00b\x00", "save it as UTF-8"},
		{"a.md", " \n", "no text"},
		{"a.html", "<script>app()</script>", "no text"},
		{"a.md", strings.Repeat("[a](", 50_000), "put data in a code block"},
		{"a.html", strings.Repeat("[", 50_000), "put data in a code block"},
		{"a.md", strings.Repeat("> - ", 50), "nested"},
		{"a.md", strings.Repeat("[a]: b\n", 10_001), "link definitions"},
		{"a.html", strings.Repeat("<div>", 5000), "unreadable HTML"},
	} {
		if _, err := Parse(c.path, []byte(c.source)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %.20q: got %v, want %q", c.path, c.source, err, c.want)
		}
	}
}

func TestFind(t *testing.T) {
	doc := mustParse(t, "a.md", "# T\n## Options\n### --dry-run\n### Dry run\n## Use {#how}\n### Options\n## Options\n## Õigused")
	for name, want := range map[string]string{
		"T": "T", "Options > --dry-run": "Options > --dry-run", "Dry run": "Options > Dry run", "#dry-run": "Options > --dry-run",
		"#how": "Use", "use > options": "Use > Options", "Options (2)": "Options (2)", "T > Use": "Use", "õigused": "Õigused", "run": "", "#": "",
	} {
		got := ""
		if position, ok := doc.Find(name); ok {
			got = doc.Outline()[position]
		}
		if got != want {
			t.Errorf("Find(%q) = %q, want %q", name, got, want)
		}
	}
	if got := fmt.Sprint(doc.End(0), doc.End(1), doc.End(2), doc.End(4)); got != "1 4 3 6" {
		t.Errorf("sections end at %s", got)
	}
}

func TestSplitLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOfN(rapid.RuneFrom([]rune("ab .\nž語😀")), 0, 400, -1).Draw(t, "text")
		limit := rapid.IntRange(16, 100).Draw(t, "limit")
		pieces := Split(text, limit)
		for _, piece := range pieces {
			if len(piece) > limit || !utf8.ValidString(piece) {
				t.Fatalf("bad piece %q", piece)
			}
		}
		if strings.Join(pieces, "") != text {
			t.Fatalf("the pieces are %q", pieces)
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"---\ntitle: T\n---\n# A {#a}\n\n## B\nx", "+++\ntags=['a']\n+++\nimport A from './a.md'\n\n<A />", "<h2 id=a>A</h2><p>x", "A\n=\n\tb\n# A\n# A (2)\n# A"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		for _, path := range []string{"a.md", "a.mdx", "a.html", "a.txt"} {
			doc, err := Parse(path, []byte(source))
			if err != nil {
				continue
			}
			for i, name := range doc.Outline() {
				if position, ok := doc.Find(name); !ok || position != i {
					t.Errorf("%s: section %d, %q, is found at %d", path, i, name, position)
				}
				if section := doc.Sections[i]; !utf8.ValidString(name + section.Text + section.Plain) {
					t.Errorf("%s: section %q is not UTF-8", path, name)
				}
			}
		}
	})
}
