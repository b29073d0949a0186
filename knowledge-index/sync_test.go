package knowledge

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"cellarer/internal/testenv"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func mustSync(t *testing.T, ix *Index, folder fs.FS) Report {
	t.Helper()
	report, err := ix.Sync(t.Context(), folder, SyncOptions{Now: noon})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func segmentFiles(t *testing.T, dir string) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(dir, "*"+segmentExtension))
	must(t, err)
	return files
}

func TestSyncReadsOnlyWhatChanged(t *testing.T) {
	file := func(text string, age time.Duration) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte(text), ModTime: noon.Add(-age)}
	}
	folder := fstest.MapFS{"a.md": file("apple", time.Hour), "b.md": file("banana", time.Hour), "c.md": file("\xff", time.Hour)}
	dir := t.TempDir()
	step := func(name, want string) {
		t.Helper()
		ix, read := openIndex(t, dir), 0
		report, err := ix.Sync(t.Context(), folder, SyncOptions{Now: noon, Progress: func(done, _ int) { read = done }})
		must(t, err)
		got := fmt.Sprintf("read %d, indexed %d, removed %d, skipped %d:", read, report.Indexed, report.Removed, len(report.Skipped))
		for _, page := range ix.Pages() {
			doc, err := ix.Document(page.Path)
			must(t, err)
			got += " " + doc.Sections[0].Text
		}
		if got != want {
			t.Errorf("%s: %s; want %s", name, got, want)
		}
	}
	step("first", "read 3, indexed 2, removed 0, skipped 1: apple banana")
	step("again", "read 0, indexed 0, removed 0, skipped 1: apple banana")
	folder["a.md"] = file("apple", time.Minute)
	step("touched", "read 1, indexed 0, removed 0, skipped 1: apple banana")
	folder["a.md"] = file("melon", 0)
	step("edited", "read 1, indexed 1, removed 0, skipped 1: melon banana")
	folder["a.md"] = file("lemon", 0)
	step("edited within the clock's grain", "read 1, indexed 1, removed 0, skipped 1: lemon banana")
	folder["a.md"], folder["c.md"] = file("\xff", time.Hour), file("cherry", time.Minute)
	step("one broken, one mended", "read 2, indexed 1, removed 1, skipped 1: banana cherry")
	clear(folder)
	step("emptied", "read 0, indexed 0, removed 2, skipped 0:")
	if files := segmentFiles(t, dir); len(files) > 0 {
		t.Errorf("an empty index keeps %v", files)
	}
}

func TestAnyHistoryRanksLikeAFreshIndex(t *testing.T) {
	words := rapid.SampledFrom([]string{"invoice", "invoices", "credit", "note", "the", "onSave", "účet", "\n## Total\n"})
	rapid.Check(t, func(rt *rapid.T) {
		ix, latest := openIndex(t, t.TempDir()), map[string]*Document{}
		for range rapid.IntRange(1, 3).Draw(rt, "updates") {
			must(t, ix.Update(t.Context(), func(b *Batch) error {
				for _, n := range rapid.SliceOfN(rapid.IntRange(0, 3), 1, 4).Draw(rt, "pages") {
					path := fmt.Sprint(n, ".md")
					if text := strings.Join(rapid.SliceOfN(words, 0, 3).Draw(rt, "text"), " "); text == "" {
						delete(latest, path)
						must(t, b.Delete(path))
					} else {
						latest[path] = mustParse(t, path, text)
						must(t, b.Put(latest[path]))
					}
				}
				return nil
			}))
		}
		fresh := openIndex(t, t.TempDir())
		must(t, fresh.Update(t.Context(), func(b *Batch) (err error) {
			for _, doc := range latest {
				err = errors.Join(err, b.Put(doc))
			}
			return err
		}))
		// Which of two equal passages counts as the copy is left open, so scores are listed by text.
		scores := func(ix *Index) (map[string]bool, map[string][]float64) {
			names, byText := map[string]bool{}, map[string][]float64{}
			for _, hit := range find(t, "invoice credti note on_save ucet", ix) {
				names[hit.Path+hit.Section+hit.Snippet] = true
				byText[hit.Snippet] = append(byText[hit.Snippet], hit.Score)
			}
			return names, byText
		}
		wantNames, wantScores := scores(fresh)
		names, got := scores(ix)
		if diff := cmp.Diff(wantNames, names) + cmp.Diff(wantScores, got, sameRanking); diff != "" {
			rt.Fatal(diff)
		}
	})
}

func TestSegmentsStayFew(t *testing.T) {
	dir, folder := t.TempDir(), pages{}
	ix := openIndex(t, dir)
	for i := range 31 {
		folder[fmt.Sprint(i, ".md")] = fmt.Sprint("page", i)
		mustSync(t, ix, folder.folder())
	}
	if files := segmentFiles(t, dir); len(files) != 5 {
		t.Errorf("31 updates leave %d segments, want one for each bit", len(files))
	}
}

func TestADamagedIndexIsBuiltAgain(t *testing.T) {
	flip := func(path string) error {
		data, err := os.ReadFile(path)
		must(t, err)
		data[len(data)/2] ^= 1
		return os.WriteFile(path, data, 0o600)
	}
	for name, damage := range map[string]func(dir, segment string) error{
		"lost":             func(dir, _ string) error { return os.RemoveAll(dir) },
		"segment lost":     func(_, segment string) error { return os.Remove(segment) },
		"segment cut":      func(_, segment string) error { return os.Truncate(segment, 100) },
		"segment flipped":  func(_, segment string) error { return flip(segment) },
		"manifest flipped": func(dir, _ string) error { return flip(filepath.Join(dir, manifestName)) },
		"another format": func(dir, _ string) error {
			m, err := readManifest(dir)
			must(t, err)
			m.Format++
			return m.write(dir)
		},
	} {
		t.Run(name, func(t *testing.T) {
			ix := indexOf(t, handbook)
			want := find(t, "handler", ix)
			ix.Close()
			must(t, damage(ix.dir, segmentFiles(t, ix.dir)[0]))
			ix = openIndex(t, ix.dir)
			if report := mustSync(t, ix, handbook.folder()); report.Indexed != len(handbook) {
				t.Errorf("got %+v", report)
			}
			if diff := cmp.Diff(want, find(t, "handler", ix)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestDamageWhileOpenEndsOnlyOneSearch(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows lets nobody cut a mapped file")
	}
	ix := indexOf(t, handbook)
	must(t, os.Truncate(segmentFiles(t, ix.dir)[0], 0))
	if _, err := Search(t.Context(), Query{Text: "handler"}, ix); !errors.Is(err, ErrDamaged) {
		t.Errorf("got %v", err)
	}
	mustSync(t, ix, handbook.folder())
	if hits := find(t, "handler", ix); len(hits) != 2 {
		t.Errorf("after Sync: %v", hits)
	}
}

func TestAFailedSyncChangesNothing(t *testing.T) {
	ix := indexOf(t, pages{"a.md": "apple"})
	ctx, cancel := context.WithCancel(t.Context())
	_, err := ix.Sync(ctx, pages{"b.md": "banana", "c.md": "cherry"}.folder(), SyncOptions{Progress: func(int, int) { cancel() }})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if _, err := ix.Sync(t.Context(), os.DirFS(filepath.Join(ix.dir, "gone")), SyncOptions{}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing folder gives %v", err)
	}
	for _, ix := range []*Index{ix, openIndex(t, ix.dir)} {
		if hits := find(t, "apple banana", ix); len(hits) != 1 || hits[0].Path != "a.md" {
			t.Errorf("got %v", hits)
		}
	}
}

func TestOpenersOfOneFolderShareTheWork(t *testing.T) {
	dir := t.TempDir()
	indexes := []*Index{openIndex(t, dir), openIndex(t, dir), openIndex(t, dir)}
	for round := range 4 {
		var group sync.WaitGroup
		reports := make([]Report, len(indexes))
		for i, ix := range indexes {
			group.Go(func() {
				var err error
				if reports[i], err = ix.Sync(t.Context(), pages{"a.md": fmt.Sprint("round ", round)}.folder(), SyncOptions{}); err != nil {
					t.Error(err)
				}
			})
			group.Go(func() {
				if hits, err := Search(t.Context(), Query{Text: "round"}, indexes...); err != nil || round > 0 && len(hits) != len(indexes) {
					t.Errorf("meanwhile: %v, %v", hits, err)
				}
			})
		}
		group.Wait()
		if indexed := reports[0].Indexed + reports[1].Indexed + reports[2].Indexed; indexed != 1 {
			t.Errorf("the page was indexed %d times", indexed)
		}
	}
}

func TestSyncNamesWhatItSkips(t *testing.T) {
	base := t.TempDir()
	must(t, os.CopyFS(base, pages{
		"secret.md": "secret", "docs/a.md": "apple", "docs/sub/b.md": "banana", "docs/.git/x.md": "secret", "docs/node_modules/x.md": "secret",
		"docs/a.pdf": "secret", "docs/big.md": strings.Repeat("x", MaxFileBytes+1), "docs/empty.md": "",
	}.folder()))
	for link, target := range map[string]string{"in.md": "a.md", "out.md": "../secret.md", "abs.md": filepath.Join(base, "secret.md"), "up": "..", "loop": "."} {
		if err := os.Symlink(target, filepath.Join(base, "docs", link)); err != nil {
			testenv.Missing(t, "cannot make links: %v", err)
		}
	}
	root, err := os.OpenRoot(filepath.Join(base, "docs"))
	must(t, err)
	defer root.Close()
	ix := openIndex(t, t.TempDir())
	const outside = "a link that is absolute, broken or leads out of the folder"
	want := Report{Pages: 3, Indexed: 3, Skipped: []Skip{
		{".git", "hidden"}, {"a.pdf", "not Markdown, MDX, HTML or plain text"}, {"abs.md", outside}, {"big.md", "larger than 4 MB; split it into pages"},
		{"empty.md", "has no text"}, {"loop", "a link to a folder, whose pages are read at their own path"}, {"node_modules", "installed packages"},
		{"out.md", outside}, {"up", outside},
	}}
	if diff := cmp.Diff(want, mustSync(t, ix, root.FS())); diff != "" {
		t.Error(diff)
	}
	if hits := find(t, "secret", ix); len(hits) > 0 {
		t.Errorf("found %v", hits)
	}
}
