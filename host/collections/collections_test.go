package collections

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/uptrace/bun"

	"cellarer/host/audit"
	"cellarer/host/identity"
	"cellarer/host/store"
	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

// A slow machine must not make a request answer from an earlier state.
func init() { patience, firstPatience = time.Hour, time.Hour }

// fixture is a server's collections, with the databases shop and lab. Its clock
// stands still, so every request compares folder and index.
type fixture struct {
	*Set
	t *testing.T
}

func newFixture(t *testing.T, engine storetest.Engine) fixture {
	t.Helper()
	catalog := engine.Catalog(t)
	_, err := catalog.DB.NewInsert().Model(&[]store.Database{{Name: "shop"}, {Name: "lab"}}).Exec(t.Context())
	must(t, err)
	log, err := audit.Open(t.Context(), catalog, slog.Default(), time.Now)
	must(t, err)
	t.Cleanup(func() { must(t, log.Close()) })
	now := time.Now()
	return openFixture(t, Options{Catalog: catalog, Home: t.TempDir(), Logger: slog.New(slog.DiscardHandler), Now: func() time.Time { return now }})
}

func openFixture(t *testing.T, options Options) fixture {
	t.Helper()
	set, err := Open(t.Context(), options)
	must(t, err)
	t.Cleanup(set.Close)
	return fixture{set, t}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, code abi.Code, text string) {
	t.Helper()
	if failure, ok := errors.AsType[*abi.Error](err); !ok || failure.Code != code || !strings.Contains(failure.Error(), text) {
		t.Errorf("got %v, want %s with %q", err, code, text)
	}
}

func write(t *testing.T, folder, name, text string) {
	t.Helper()
	must(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
}

// add makes a collection of one page, a.md, and returns its folder.
func (f fixture) add(c Collection, text string) string {
	f.t.Helper()
	c.Folder = f.t.TempDir()
	write(f.t, c.Folder, "a.md", text)
	_, err := f.Add(f.t.Context(), identity.Operator, c)
	must(f.t, err)
	return c.Folder
}

var (
	admin  = identity.Caller{Database: "shop", User: "ada", Admin: true, Scopes: identity.ScopeRead}
	member = identity.Caller{Database: "shop", User: "max", Scopes: identity.ScopeRead}
)

func (f fixture) shelf(caller identity.Caller) Shelf {
	f.t.Helper()
	var err error
	caller.CatalogVersion, err = f.options.Catalog.Version(f.t.Context())
	must(f.t, err)
	shelf, err := f.For(f.t.Context(), &caller)
	must(f.t, err)
	return shelf
}

func (f fixture) search(caller identity.Caller, query string) *SearchResult {
	f.t.Helper()
	result, err := f.shelf(caller).Search(f.t.Context(), &SearchRequest{Query: query})
	must(f.t, err)
	return result
}

func (f fixture) found(caller identity.Caller, query string) string {
	f.t.Helper()
	var pages []string
	for _, hit := range f.search(caller, query).Hits {
		pages = append(pages, hit.Collection+"/"+hit.Path)
	}
	slices.Sort(pages)
	return strings.Join(pages, " ")
}

func TestWhoReadsWhat(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		f := newFixture(t, engine)
		for _, c := range []Collection{
			{Name: "inner", Audience: Admins}, {Name: "staff", Audience: Members}, {Name: "open", Audience: Public},
			{Name: "own", Audience: Members, Database: "shop"}, {Name: "theirs", Audience: Public, Database: "lab"},
		} {
			f.add(c, "text")
		}
		for name, c := range map[string]struct {
			caller identity.Caller
			want   string
		}{
			"admin":                  {admin, "inner open own staff cellarer"},
			"admin of another":       {identity.Caller{Database: "lab", User: "bo", Admin: true, Scopes: identity.ScopeRead}, "inner open staff theirs cellarer"},
			"admin without scopes":   {identity.Caller{Database: "shop", User: "ada", Admin: true}, "cellarer"},
			"member":                 {member, "open own staff"},
			"member who only writes": {identity.Caller{Database: "shop", User: "max", Scopes: identity.ScopeWrite}, ""},
			"anonymous":              {identity.Caller{Database: "shop", Scopes: identity.ScopeRead}, "open"},
		} {
			list, err := f.shelf(c.caller).Pages(t.Context(), &ReadRequest{})
			must(t, err)
			var names []string
			for _, page := range list.Pages {
				names = append(names, page.Collection)
			}
			if got := strings.Join(slices.Compact(names), " "); got != c.want {
				t.Errorf("%s reads %q, want %q", name, got, c.want)
			}
		}
	})
}

func TestAnUnreadableCollectionLeavesNoTrace(t *testing.T) {
	f := newFixture(t, storetest.SQLite)
	f.add(Collection{Name: "staff", Audience: Members}, "## Pay\nSalaries are paid monthly.\n## Leave\nHolidays are paid.")
	answers := func() string {
		shelf := f.shelf(member)
		_, searchErr := shelf.Search(t.Context(), &SearchRequest{Query: "paid", Collection: "board"})
		_, nearErr := shelf.Pages(t.Context(), &ReadRequest{Collection: "boards"})
		_, readErr := shelf.Read(t.Context(), &ReadRequest{Path: "layoffs.md"})
		return fmt.Sprint(f.search(member, "paid salaries layofs"), searchErr, nearErr, readErr)
	}
	before := answers()
	write(t, f.add(Collection{Name: "board", Audience: Admins}, "Salaries, salaries."), "layoffs.md", "Layoffs are paid.")
	if got := f.found(admin, "layoffs"); !strings.Contains(got, "board/layoffs.md") {
		t.Fatalf("the admin finds %q", got)
	}
	if diff := cmp.Diff(before, answers()); diff != "" {
		t.Error(diff)
	}
}

func TestChangesShowOnTheNextRequest(t *testing.T) {
	server := newFixture(t, storetest.SQLite)
	command := openFixture(t, server.options)
	folder := command.add(Collection{Name: "staff", Audience: Members}, "quokka")
	expect := func(step, query, want string) {
		t.Helper()
		for _, f := range []fixture{server, command} {
			if got := f.found(member, query); got != want {
				t.Errorf("%s: %q finds %q, want %q", step, query, got, want)
			}
		}
	}
	expect("added", "quokka", "staff/a.md")
	write(t, folder, "b.md", "quokka")
	write(t, folder, "a.md", "wombat")
	expect("edited", "quokka", "staff/b.md")
	must(t, os.Remove(filepath.Join(folder, "b.md")))
	expect("deleted", "quokka wombat", "staff/a.md")
	_, err := command.Add(t.Context(), identity.Operator, Collection{Name: "staff", Folder: folder, Audience: Admins})
	must(t, err)
	expect("closed to members", "wombat", "")

	must(t, command.Remove(t.Context(), identity.Operator, "staff", ""))
	if got := server.found(admin, "wombat"); got != "" {
		t.Errorf("after removal, the admin finds %q", got)
	}
	if left, _ := filepath.Glob(filepath.Join(server.indexes, "*-*")); len(left) > 0 {
		t.Errorf("the index stays: %v", left)
	}
}

func TestNames(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		f, ctx := newFixture(t, engine), t.Context()
		folder := f.add(Collection{Name: "guide", Audience: Members, Database: "shop"}, "quokka")
		f.add(Collection{Name: "guide", Audience: Members, Database: "lab"}, "wombat")
		f.add(Collection{Name: "all", Audience: Members}, "text")
		for _, c := range []struct {
			add  Collection
			code abi.Code
			text string
		}{
			{Collection{Name: "guide", Folder: folder, Audience: Admins}, abi.CodeConflict, "exists already"},
			{Collection{Name: "all", Folder: folder, Audience: Admins, Database: "shop"}, abi.CodeConflict, "exists already"},
			{Collection{Name: Manual, Folder: folder, Audience: Admins}, abi.CodeInvalid, "read-only"},
			{Collection{Name: "../x", Folder: folder, Audience: Admins}, abi.CodeInvalid, "name"},
			{Collection{Name: "x", Folder: folder, Audience: "all"}, abi.CodeInvalid, "admins, members or public"},
			{Collection{Name: "x", Folder: folder, Audience: Admins, Database: "shp"}, abi.CodeNotFound, "did you mean `shop`"},
			{Collection{Name: "x", Folder: filepath.Join(folder, "none"), Audience: Admins}, abi.CodeNotFound, "cannot read the folder"},
			{Collection{Name: "x", Folder: filepath.Join(folder, "a.md"), Audience: Admins}, abi.CodeInvalid, "is a file"},
		} {
			_, err := f.Add(ctx, identity.Operator, c.add)
			wantError(t, err, c.code, c.text)
		}
		wantError(t, f.Remove(ctx, identity.Operator, Manual, ""), abi.CodeInvalid, "read-only")
		wantError(t, f.Remove(ctx, identity.Operator, "gide", ""), abi.CodeNotFound, "did you mean `guide`")
		wantError(t, f.Remove(ctx, identity.Operator, "guide", ""), abi.CodeInvalid, "--db")
		wantError(t, f.Remove(ctx, identity.Operator, "all", "shop"), abi.CodeInvalid, "all databases")
		must(t, f.Remove(ctx, identity.Operator, "guide", "lab"))
		if got := f.found(member, "quokka wombat"); got != "guide/a.md" {
			t.Errorf("the shop finds %q", got)
		}

		must(t, f.options.Catalog.Change(ctx, func(ctx context.Context, tx bun.Tx) error {
			_, err := tx.NewDelete().Model(&store.Database{Name: "shop"}).WherePK().Exec(ctx)
			return err
		}))
		if got := f.found(member, "quokka"); got != "" {
			t.Errorf("a collection outlives its database: %q", got)
		}
	})
}

func TestRead(t *testing.T) {
	f := newFixture(t, storetest.SQLite)
	const page = "# Guide\n\nHello.\n\n## Set up\n\nFirst.\n\n### Proxy\n\nSecond.\n\n## Use\n\nThird.\n"
	f.add(Collection{Name: "staff", Audience: Members}, page)
	shelf := f.shelf(member)
	for request, want := range map[ReadRequest]string{
		{Path: "a.md"}: page,
		{Collection: "staff", Path: "./a.md", Section: "Set up"}: "## Set up\n\nFirst.\n\n### Proxy\n\nSecond.\n",
		{Path: "a.md", Section: "Set up > Proxy"}:                "### Proxy\n\nSecond.\n",
		{Path: "/a.md#use"}:              "## Use\n\nThird.\n",
		{Path: "a.md", Section: "Guide"}: "# Guide\n\nHello.\n",
	} {
		if got, err := shelf.Read(t.Context(), &request); err != nil || got.Text != want || got.Title != "Guide" || got.Paging != (Paging{}) {
			t.Errorf("%+v gives %+v, %v", request, got, err)
		}
	}
	for request, want := range map[ReadRequest]string{
		{Path: "a.mdx"}:                    "did you mean `a.md`",
		{Path: "../a.md"}:                  "no page",
		{Path: "a.md", Section: "Setup 2"}: "did you mean `Set up`",
		{Path: "a.md", Section: "Billing"}: "Guide; Set up; Set up > Proxy; Use",
		{Collection: Manual, Path: "a.md"}: "the collections are staff",
	} {
		_, err := shelf.Read(t.Context(), &request)
		wantError(t, err, abi.CodeNotFound, want)
	}
	_, err := shelf.Read(t.Context(), &ReadRequest{Path: "a.md", Part: 2})
	wantError(t, err, abi.CodeInvalid, "1 to 1")
	_, err = shelf.Pages(t.Context(), &ReadRequest{Section: "Use"})
	wantError(t, err, abi.CodeInvalid, "needs a `path`")
	f.add(Collection{Name: "twin", Audience: Members}, page)
	_, err = f.shelf(member).Read(t.Context(), &ReadRequest{Path: "a.md"})
	wantError(t, err, abi.CodeInvalid, "both `staff` and `twin`")
}

func TestSearchRefuses(t *testing.T) {
	_, err := Shelf{}.Search(t.Context(), &SearchRequest{Query: " "})
	wantError(t, err, abi.CodeInvalid, "`query` is empty")
	_, err = Shelf{}.Search(t.Context(), &SearchRequest{Query: strings.Repeat("a", 10_001)})
	wantError(t, err, abi.CodeLimit, "at most 10000")
	_, err = Shelf{}.Search(t.Context(), &SearchRequest{Query: "a", Limit: 51})
	wantError(t, err, abi.CodeInvalid, "1 to 50")
}

func wantFit(t *testing.T, result any, err error) {
	t.Helper()
	must(t, err)
	if encoded, _ := json.Marshal(result); len(encoded) > 50_000 {
		t.Errorf("a %T has %d bytes", result, len(encoded))
	}
}

func TestLongAnswersComeInPartsThatFit(t *testing.T) {
	f := newFixture(t, storetest.SQLite)
	// JSON spells each of these characters with six.
	wide := strings.Repeat("&\x01", 90)
	page := "# Long\n\n" + strings.Repeat(wide, 100)
	for i := range 60 {
		page += fmt.Sprintf("\n\n## Chapter %d\n\n### %s\n\nquokka %s", i, wide, wide)
	}
	folder := f.add(Collection{Name: "staff", Audience: Members}, page)
	for i := range 80 {
		write(t, folder, fmt.Sprint(i, ".md"), "# "+wide)
	}
	shelf := f.shelf(member)

	first, err := shelf.Read(t.Context(), &ReadRequest{Path: "a.md"})
	wantFit(t, first, err)
	var parts []string
	for more := true; more; {
		got, err := shelf.Read(t.Context(), &ReadRequest{Path: "a.md", Part: len(parts) + 1})
		wantFit(t, got, err)
		parts, more = append(parts, got.Text), got.Truncated
	}
	if strings.Join(parts, "") != page+"\n" || len(parts) != first.Parts || len(first.Outline) != 61 {
		t.Fatalf("%d of %d parts and an outline of %d do not make the page", len(parts), first.Parts, len(first.Outline))
	}
	for _, entry := range first.Outline {
		if !strings.Contains(parts[entry.Part-1], "# "+entry.Section+"\n") {
			t.Errorf("part %d lacks %s", entry.Part, entry.Section)
		}
	}

	listed := 0
	for part, more := 1, true; more; part++ {
		list, err := shelf.Pages(t.Context(), &ReadRequest{Part: part})
		wantFit(t, list, err)
		listed, more = listed+len(list.Pages), list.Truncated
	}
	result, err := shelf.Search(t.Context(), &SearchRequest{Query: "quokka", Limit: maxHits})
	wantFit(t, result, err)
	if listed != 81 || !result.Truncated {
		t.Errorf("%d pages are listed, and %d hits are not cut", listed, len(result.Hits))
	}
}
