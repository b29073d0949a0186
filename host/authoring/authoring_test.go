package authoring_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cellarer/host/authoring"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantText(t *testing.T, got any, words ...string) {
	t.Helper()
	for _, want := range words {
		if text := fmt.Sprint(got); !strings.Contains(text, want) {
			t.Errorf("%q is not in:\n%s", want, text)
		}
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	check(t, os.WriteFile(path, []byte(text), 0o600))
}

func TestAPluginIsNamedAfterItsFolder(t *testing.T) {
	project, err := authoring.Create(filepath.Join(t.TempDir(), "2024 My-Billing!"), "js")
	check(t, err)
	if name := filepath.Base(project.File); name != "my_billing.js" {
		t.Errorf("the file is %s", name)
	}
	var report strings.Builder
	check(t, project.Test(t.Context(), "", &report))
	wantText(t, report.String(), "ok    counts only what the caller may see")
}

func TestWrongPathsAreRefusedWithTheCure(t *testing.T) {
	dir := t.TempDir()
	_, err := authoring.Open(dir)
	wantText(t, err, "holds no .go, .js or .wasm file")
	_, err = authoring.Open(filepath.Join(dir, "absent"))
	wantText(t, err, "cellarer plugin new")
	for _, language := range []string{"rust", "", ".", "go/../js"} {
		_, err = authoring.Create(dir, language)
		wantText(t, err, "choose go or js")
	}
	_, err = authoring.Create(filepath.Join(dir, "счёт"), "js")
	wantText(t, err, "makes no name")

	write(t, filepath.Join(dir, "a.js"), "")
	project, err := authoring.Open(dir)
	check(t, err)
	wantText(t, project.Test(t.Context(), "", t.Output()), "has no tests")
	_, err = authoring.Create(dir, "js")
	wantText(t, err, "is not empty")
	write(t, filepath.Join(dir, "b.wasm"), "")
	_, err = authoring.Open(dir)
	wantText(t, err, "several plugins", "a.js", "b.wasm")
}
