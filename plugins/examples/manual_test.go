package examples_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"cellarer/docs"
	"cellarer/host/authoring"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// blocks returns a page's examples in one language.
func blocks(t *testing.T, page, language string) (code []string) {
	t.Helper()
	text, err := docs.Manual.ReadFile(page)
	check(t, err)
	for _, match := range regexp.MustCompile("(?s)```"+language+`\r?\n(.*?)`+"```").FindAllSubmatch(text, -1) {
		code = append(code, string(match[1]))
	}
	return code
}

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	check(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// withCases returns a test file in the scene of the manual's own.
func withCases(t *testing.T, cases string) string {
	t.Helper()
	scene, _, _ := strings.Cut(blocks(t, "plugins-javascript.md", "json")[0], `"cases"`)
	return scene + `"cases": [` + cases + `]}`
}

func TestTheJavaScriptPage(t *testing.T) {
	const page = "plugins-javascript.md"
	dir := t.TempDir()
	write(t, dir, "page.test.json", blocks(t, page, "json")[0])
	write(t, dir, "more.test.json", withCases(t, `{"resource": "billing://invoices/2", "text": "\"Total\":80"},
		{"prompt": "remind", "args": {"customer": "Mill"}, "text": "to Mill.\nWhich invoice"}`))
	runCases(t, &authoring.Project{Dir: dir, File: write(t, dir, "billing.js", strings.Join(blocks(t, page, "js"), ""))})
}

func TestTheGoPage(t *testing.T) {
	project, err := authoring.Create(filepath.Join(t.TempDir(), "billing"), "go")
	check(t, err)
	check(t, os.Remove(filepath.Join(project.Dir, "main_test.go")))
	code := blocks(t, "plugins-go.md", "go")
	const terms = `terms := map[string]string{"no": "Net 30"}` + "\n"
	write(t, project.Dir, "main.go", strings.Replace(code[0], "sdk.Serve(p)", terms+code[1]+"sdk.Serve(p)", 1))
	write(t, project.Dir, "page.test.json", withCases(t, `
		{"as": "jane", "tool": "big_invoices", "args": {"min": 10}, "want": {"invoices": [{"_id": 1, "Total": 20}]}},
		{"tool": "big_invoices", "args": {"min": -1}, "error": "invalid"},
		{"resource": "billing://terms/no", "text": "Net 30"},
		{"prompt": "remind", "args": {"customer": "Mill"}, "text": "to Mill."}`))
	runCases(t, project)
}

func TestThePageOnTheABI(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "page.test.json", withCases(t, `{"tool": "largest_invoice", "want": {"entities": [{"Total": 80}]}}`))
	runCases(t, &authoring.Project{Dir: dir, File: compileRust(t, write(t, dir, "peek.rs", blocks(t, "abi.md", "rust")[0]))})
}
