package collections

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"cellarer/host/identity"
	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

// node has an empty home of its own.
func (f fixture) node() fixture {
	options := f.options
	options.Home = f.t.TempDir()
	return openFixture(f.t, options)
}

// sync waits for the indexing of a collection, however slow the machine.
func (f fixture) sync(name string) Status {
	f.t.Helper()
	shelf, err := f.shelf(admin).Only(name)
	must(f.t, err)
	statuses, err := shelf.Sync(f.t.Context(), func(string, int, int) {})
	must(f.t, err)
	return statuses[0]
}

func (f fixture) wantFound(query, want string) {
	f.t.Helper()
	if got := f.found(member, query); got != want {
		f.t.Errorf("%q finds %q, want %q", query, got, want)
	}
}

func TestPagesOfOneNodeAreServedByTheOthers(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		one := newFixture(t, engine)
		other, ticks := one.node(), make(chan time.Time)
		folder := one.add(Collection{Name: "staff", Audience: Members}, "quokka")
		one.Follow(ticks)
		// Nobody searches on the first node. A tick is taken when the work of the last is done.
		expect := func(pages, indexed, removed int) {
			t.Helper()
			ticks <- time.Time{}
			ticks <- time.Time{}
			if s := other.sync("staff"); !s.Elsewhere || s.Problem != "" || s.Pages != pages || s.Report.Indexed != indexed || s.Report.Removed != removed {
				t.Errorf("got %+v, want %d pages, %d indexed and %d removed", s, pages, indexed, removed)
			}
		}
		other.wantFound("quokka", "staff/a.md")
		staging := t.TempDir()
		put := func(name, text string) { // a tick may come at any moment, and must find no half of a file
			write(t, staging, name, text)
			must(t, os.Rename(filepath.Join(staging, name), filepath.Join(folder, name)))
		}
		put("it's ?0.md", `wombat \x00 ? '`)
		put("empty.md", "")
		expect(2, 1, 0)
		other.wantFound("wombat", "staff/it's ?0.md")
		put("a.md", "numbat")
		must(t, os.Chtimes(filepath.Join(folder, "it's ?0.md"), time.Time{}, time.Unix(1e9, 0)))
		expect(2, 1, 0)
		other.wantFound("numbat", "staff/a.md")
		must(t, os.Remove(filepath.Join(folder, "a.md")))
		expect(1, 0, 1)

		c := other.sync("staff").Collection
		c.Audience = Admins
		must(t, other.SetAudience(t.Context(), identity.Operator, c))
		one.wantFound("wombat", "")
		expect(1, 0, 0)
		must(t, other.Remove(t.Context(), identity.Operator, "staff", ""))
		if left, err := one.options.Catalog.DB.NewSelect().Model((*fileRow)(nil)).Count(t.Context()); left != 0 || err != nil {
			t.Errorf("%d files are left, %v", left, err)
		}
	})
}

func TestOnlyTheNodeThatLastAddedAFolderFollowsIt(t *testing.T) {
	one := newFixture(t, storetest.SQLite)
	other, folder := one.node(), one.add(Collection{Name: "staff", Audience: Members}, "quokka")
	// The two texts have one length and one time, as in two builds of an image.
	put := func(text string) {
		write(t, folder, "a.md", text)
		must(t, os.Chtimes(filepath.Join(folder, "a.md"), time.Time{}, time.Unix(1e9, 0)))
	}
	put("numbat")
	other.wantFound("numbat", "")
	one.wantFound("numbat", "staff/a.md")
	put("wombat")
	_, err := other.Add(t.Context(), identity.Operator, Collection{Name: "staff", Folder: folder, Audience: Members})
	must(t, err)
	write(t, folder, "b.md", "wombat")
	one.wantFound("wombat", "staff/a.md")
	other.wantFound("wombat", "staff/a.md staff/b.md")
}

func TestAFolderLargerThanOneTransactionIsCopiedWhole(t *testing.T) {
	one := newFixture(t, storetest.Postgres)
	folder := one.add(Collection{Name: "staff", Audience: Members}, "quokka")
	for i := range editFiles + 10 {
		write(t, folder, fmt.Sprint(i, ".txt"), "text")
	}
	deep := filepath.Join(folder, strings.Repeat(strings.Repeat("d", 200)+"/", longestPath/200+1))
	if os.MkdirAll(deep, 0o700) == nil { // not every system has such paths
		write(t, deep, "deep.md", "text")
	}
	if here, there := one.sync("staff"), one.node().sync("staff"); here.Pages != editFiles+11 || there.Pages != here.Pages {
		t.Errorf("%d pages here and %d there", here.Pages, there.Pages)
	}
}

func TestPagesOutlastTheirFolder(t *testing.T) {
	f := newFixture(t, storetest.SQLite)
	folder := f.add(Collection{Name: "staff", Audience: Members}, "quokka")
	must(t, os.Rename(folder, folder+".away"))
	if s := f.sync("staff"); s.Pages != 1 || !strings.Contains(s.Stale, folder) {
		t.Errorf("got %+v", s)
	}
	write(t, folder+".away", "b.md", "quokka")
	must(t, os.Rename(folder+".away", folder))
	f.wantFound("quokka", "staff/a.md staff/b.md")
}

func TestAFolderOfAnEarlierReleaseIsCopiedByTheNodeThatHasIt(t *testing.T) {
	f := newFixture(t, storetest.SQLite)
	f.add(Collection{Name: "kept", Audience: Members}, "quokka")
	folder := filepath.Join(t.TempDir(), "docs")
	_, err := f.options.Catalog.DB.NewInsert().Model(&Collection{ID: "1", Name: "early", Folder: folder, Audience: Members}).Exec(t.Context())
	must(t, err)
	f = f.node()
	if result := f.search(member, "quokka"); len(result.Hits) != 1 || !slices.Equal(result.Unavailable, []string{"early"}) {
		t.Errorf("got %+v", result)
	}
	_, err = f.shelf(member).Pages(t.Context(), &ReadRequest{Collection: "early"})
	wantError(t, err, abi.CodeUnavailable, "`early`")
	must(t, os.Mkdir(folder, 0o700))
	write(t, folder, "a.md", "quokka")
	f.wantFound("quokka", "early/a.md kept/a.md")
	f.node().wantFound("quokka", "early/a.md kept/a.md")
}

func TestADamagedIndexIsBuiltAgainFromTheCatalog(t *testing.T) {
	overwrite := func(path string) error {
		info, err := os.Stat(path)
		must(t, err)
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		must(t, err)
		_, err = file.Write(bytes.Repeat([]byte{0xff}, int(info.Size())))
		must(t, err)
		must(t, file.Close())
		return os.Chtimes(path, time.Time{}, info.ModTime())
	}
	one := newFixture(t, storetest.SQLite)
	must(t, os.RemoveAll(one.add(Collection{Name: "staff", Audience: Members}, "quokka")))
	for name, damage := range map[string]func(string) error{
		"deleted": os.Remove, "cut short": func(path string) error { return os.Truncate(path, 0) }, "overwritten without a trace": overwrite,
	} {
		for _, use := range []string{"searched", "read", "restarted"} {
			f := one.node()
			f.sync("staff")
			files, _ := filepath.Glob(filepath.Join(f.indexes, "*", "*.zap"))
			if len(files) == 0 {
				t.Fatal("the index has no segment")
			}
			for _, file := range files {
				must(t, damage(file))
			}
			if use == "restarted" {
				f = openFixture(t, f.options)
			}
			if use == "read" {
				if page, err := f.shelf(member).Read(t.Context(), &ReadRequest{Path: "a.md"}); err != nil || page.Text != "quokka\n" {
					t.Errorf("%s: the page is %+v, %v", name, page, err)
				}
			}
			if got := f.found(member, "quokka"); got != "staff/a.md" {
				t.Errorf("%s and %s: found %q", name, use, got)
			}
		}
	}

	f := one.node()
	write(t, f.options.Home, "knowledge", "a file where the indexes belong")
	_, err := f.shelf(member).Search(t.Context(), &SearchRequest{Query: "quokka"})
	if wantError(t, err, abi.CodeUnavailable, "`cellarer docs list`"); !strings.Contains(f.sync("staff").Problem, f.indexes) {
		t.Errorf("the cause is given as %q", f.sync("staff").Problem)
	}
}
