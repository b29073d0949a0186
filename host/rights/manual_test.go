package rights_test

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"cellarer/docs"
	"cellarer/internal/testenv"
)

func TestEveryTestThatTheSecurityPageNamesExists(t *testing.T) {
	t.Parallel()
	page, err := docs.Manual.ReadFile("security.md")
	if err != nil {
		t.Fatal(err)
	}
	named, existing := regexp.MustCompile("`(Test[\\w/]+)`").FindAllSubmatch(page, -1), testNames(t)
	if len(named) == 0 {
		t.Error("the page names no test")
	}
	for _, name := range named {
		if !existing[string(name[1])] {
			t.Errorf("there is no %s", name[1])
		}
	}
}

// testNames returns the names of the repository's tests, and of the command line's transcripts.
func testNames(t *testing.T) map[string]bool {
	t.Helper()
	names, tree, declaration := map[string]bool{}, os.DirFS(testenv.Root()), regexp.MustCompile(`(?m)^func (Test\w+)\(`)
	err := fs.WalkDir(tree, ".", func(path string, _ fs.DirEntry, err error) error {
		if script, ok := strings.CutPrefix(path, "cmd/cellarer/testdata/"); ok {
			names["TestScripts/"+strings.TrimSuffix(script, ".txtar")] = true
		}
		if err != nil || !strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := fs.ReadFile(tree, path)
		for _, found := range declaration.FindAllSubmatch(source, -1) {
			names[string(found[1])] = true
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return names
}
