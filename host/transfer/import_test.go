package transfer_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"cellarer/host/entities"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/rights"
	"cellarer/host/store/storetest"
	"cellarer/host/transfer"
	"cellarer/host/transfer/spelling"
)

// shop is a writable database on a running host, and a folder for files.
type shop struct {
	*hosttest.Host

	t      *testing.T
	source string
	folder string
	admin  *hosttest.Client
	// user is who imports and exports; by default the Administrator.
	user string
}

func eachShop(t *testing.T, schema string, test func(*testing.T, *shop)) {
	t.Helper()
	t.Parallel()
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		s := &shop{Host: hosttest.New(t), t: t, source: engine.New(t, schema), folder: t.TempDir()}
		s.Attach("shop", s.source, true)
		s.admin = s.Client("shop", identity.Administrator)
		test(t, s)
	})
}

func (s *shop) file(name, content string) string {
	s.t.Helper()
	path := filepath.Join(s.folder, name)
	s.Check(os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (s *shop) tryImport(path string, options transfer.Options) (result *transfer.Imported, err error) {
	err = s.Transfer(s.t.Context(), "shop", s.user, "import", func(agent entities.Agent) error {
		result, err = transfer.Import(s.t.Context(), s.Entities, agent, path, options)
		return err
	})
	return result, err
}

func (s *shop) imports(path string, options transfer.Options, created, updated int) *transfer.Imported {
	s.t.Helper()
	result, err := s.tryImport(path, options)
	s.Check(err)
	if result.Created != created || result.Updated != updated {
		s.t.Fatalf("got %+v, want %d created and %d updated", result, created, updated)
	}
	return result
}

func (s *shop) refuses(path string, options transfer.Options, want string) {
	s.t.Helper()
	if result, err := s.tryImport(path, options); err == nil || !strings.Contains(err.Error(), want) {
		s.t.Errorf("got %+v, %v; want the message %s", result, err, want)
	}
}

func (s *shop) answers(tool, args, want string) {
	s.t.Helper()
	if got := s.admin.Call(tool, args); !strings.Contains(got, want) {
		s.t.Errorf("%s gives %s, want %s", args, got, want)
	}
}

const priceSchema = `CREATE TABLE price (
	id INTEGER PRIMARY KEY, code TEXT NOT NULL UNIQUE, name TEXT, unit_price DECIMAL(8, 2) NOT NULL CHECK (unit_price >= 0), stock INTEGER NOT NULL DEFAULT 5)`

// priceList has a title, a blank row and a header above its prices.
func (s *shop) priceList(count int, price func(n int) any) string {
	s.t.Helper()
	book := excelize.NewFile()
	s.Check(book.SetCellStr("Sheet1", "A1", "Prices from 1 March"))
	s.Check(book.SetSheetRow("Sheet1", "A3", &[]any{"Code", "Unit price"}))
	for n := 1; n <= count; n++ {
		s.Check(book.SetSheetRow("Sheet1", fmt.Sprint("A", n+3), &[]any{fmt.Sprintf("%04d", n), price(n)}))
	}
	path := filepath.Join(s.folder, "Price.xlsx")
	s.Check(book.SaveAs(path))
	return path
}

func TestASpreadsheetOfNewAndChangedPrices(t *testing.T) {
	eachShop(t, priceSchema, func(_ *testing.T, s *shop) {
		const totals = `{"type":"price","measures":["count(*) as n","sum(unit_price) as sum"]}`
		s.imports(s.priceList(1200, func(int) any { return 1 }), transfer.Options{}, 1200, 0)
		for bad, want := range map[any]string{
			"ask us": "row 1503: \"ask us\" in `Unit price` is no number",
			"n/a":    "row 1503: \"n/a\" in `Unit price` is no number",
			1.005:    "row 1503: `unit_price` has 2 decimal places",
			-1:       "row 1503: a rule of the database refuses",
			"":       "row 1503: `unit_price` is required",
		} {
			s.refuses(s.priceList(2000, func(n int) any { return map[bool]any{true: bad, false: 2.15}[n == 1500] }), transfer.Options{}, want)
		}
		list := s.priceList(2000, func(int) any { return 2.15 })
		s.imports(list, transfer.Options{DryRun: true}, 800, 1200)
		s.answers("aggregate_entities", totals, `{"n":1200,"sum":1200}`)

		result := s.imports(list, transfer.Options{}, 800, 1200)
		s.answers("aggregate_entities", totals, `{"n":2000,"sum":4300}`)
		s.answers("search_entities", `{"type":"price","filter":"code = '0007'"}`, `"id":7,"code":"0007","name":null,"unit_price":2.15,"stock":5`)
		s.answers("undo_change", `{"change_id":"`+result.ChangeID+`"}`, `"deleted":800`)
		s.answers("aggregate_entities", totals, `{"n":1200,"sum":1200}`)
	})
}

func TestANewType(t *testing.T) {
	eachShop(t, priceSchema, func(t *testing.T, s *shop) {
		const header = "Kód;\"Name \"\"x\"\"\";Cena;Added;Seen;Active\n"
		file := s.file("Ceník 2024.csv", header+"007;Čaj;1 234,5;15. 1. 2024;2024-01-15T10:30:00Z;ano\n008;;-2;N/A;;ne\n")
		s.refuses(s.file("bad.csv", header+"007;a;1,5;2024-01-01;2024-01-15T10:30:00Z;ne\n007;b;2;;;\n"), transfer.Options{Type: "Ceník 2024", Key: []string{"kod"}}, "row 3: it has the same `Kód` as row 2")
		s.imports(file, transfer.Options{DryRun: true}, 2, 0)
		if types := s.admin.Call("list_entity_types", `{}`); strings.Contains(types, "Ceník") {
			t.Errorf("a refused import and a dry run left %s", types)
		}
		result := s.imports(file, transfer.Options{Key: []string{"kod"}}, 2, 0)
		if got := fmt.Sprint(result.NewProperties); got != `[{Kód text 0} {Name "x" text 0} {Cena decimal 2} {Added date 0} {Seen datetime 0} {Active boolean 0}]` {
			t.Errorf("got %s", got)
		}
		s.answers("get_entity", `{"type":"Ceník 2024","id":1}`,
			`"id":1,"Kód":"007","Name \"x\"":"Čaj","Cena":1234.5,"Added":"2024-01-15","Seen":"2024-01-15T10:30:00Z","Active":true`)
		// The key has become unique, so the next import finds it by itself.
		s.imports(file, transfer.Options{Null: []string{"N/A"}}, 0, 2)

		s.refuses(s.file("lines.csv", "id,x\n1,a\n1,b\n"), transfer.Options{}, `--map "id=source_id"`)
		s.refuses(file, transfer.Options{Type: "_cellarer_history"}, "is taken")
	})
}

func TestRowsWithoutAKeyNeverTakeALaterRowsKey(t *testing.T) {
	eachShop(t, priceSchema, func(_ *testing.T, s *shop) {
		const rows = "id,name\n,new\n1,one\n2,two\n"
		s.imports(s.file("thing.csv", rows), transfer.Options{}, 3, 0)
		s.imports(s.file("thing.csv", "id,name\n,newer\n4,four\n1,first\n"), transfer.Options{}, 2, 1)
		s.answers("search_entities", `{"type":"thing","props":["name"]}`,
			`[{"_id":1,"name":"first"},{"_id":2,"name":"two"},{"_id":3,"name":"new"},{"_id":4,"name":"four"},{"_id":5,"name":"newer"}]`)
	})
}

func TestAKeyWithoutAnIndex(t *testing.T) {
	const schema = `CREATE TABLE "it's" (id INTEGER PRIMARY KEY, "a\b" TEXT, n INTEGER); INSERT INTO "it's" VALUES (1, 'x', 1), (2, 'y', 1), (3, 'y', 1)`
	eachShop(t, schema, func(_ *testing.T, s *shop) {
		byName := transfer.Options{Type: "it's", Key: []string{`a\b`}}
		s.refuses(s.file("a.csv", "a\\b,n\nx,2\ny,2\n"), byName, "row 3: more than one it's has this")
		for _, created := range []int{1, 0} {
			s.imports(s.file("a.csv", "a\\b,n\nx,2\nz,2\n"), byName, created, 2-created)
		}
		s.answers("search_entities", `{"type":"it's","filter":"n = 2"}`, `"count":2`)
	})
}

func TestKeysMatchHoweverTheyAreSpelled(t *testing.T) {
	const schema = `CREATE TABLE rate (id INTEGER PRIMARY KEY, day DATE, at TIMESTAMP, amount DECIMAL(8, 2), ratio DOUBLE PRECISION, open BOOLEAN, code CHAR(5), n INTEGER);
		INSERT INTO rate VALUES (1, '2024-01-15 00:00:00', '2024-01-15 10:30:00', 1.50, 0.1, TRUE, 'ab', 0), (2, NULL, NULL, NULL, NULL, NULL, NULL, 0)`
	eachShop(t, schema, func(_ *testing.T, s *shop) {
		for key, cells := range map[string]string{
			"day": "15.1.2024", "at": "2024-01-15T11:30:00+01:00", "amount": "1,5", "ratio": "1e-1", "open": "yes", "code": "ab", "open;amount": "1;1.500",
		} {
			options := transfer.Options{Key: strings.Split(key, ";"), Decimal: map[string]spelling.Mark{"open;amount": spelling.Point}[key]}
			s.imports(s.file("rate.csv", "n;"+key+"\n7;"+cells+"\n"), options, 0, 1)
		}
		s.imports(s.file("rate.csv", "day\n2024-01-15\n2024-01-16\n"), transfer.Options{Key: []string{"day"}}, 1, 1)
		s.refuses(s.file("rate.csv", "day,n\n,1\n"), transfer.Options{Key: []string{"day", "n"}}, "row 2: `day` is part of the upsert's key, and has no value")
		s.answers("search_entities", `{"type":"rate","props":["n"]}`, `[{"_id":1,"n":7},{"_id":2,"n":0},{"_id":3,"n":null}]`)
	})
}

func TestColumnsOfAnExistingType(t *testing.T) {
	eachShop(t, priceSchema+"; CREATE VIEW cheap AS SELECT code FROM price", func(_ *testing.T, s *shop) {
		file := s.file("price.csv", ",CODE,unit prize,Remarks\n,a,1.5,x\n")
		s.refuses(file, transfer.Options{}, "no property `unit prize` on price; did you mean `unit_price`? Pass --map \"unit prize=unit_price\"")
		options := transfer.Options{Map: map[string]string{"unit prize": "unit_price", "remarks": ""}}
		s.imports(file, options, 1, 0)
		s.refuses(s.file("price.csv", ",CODE,unit prize,Remarks\n1,a,1.5,x\n"), options, "no property `column_1` on price")
		s.refuses(s.file("price.csv", "code,Code \nx,y\n"), transfer.Options{}, "columns 1 and 2 are both `code`")
		s.refuses(s.file("price.csv", "code,unit_price\nx,$1\ny,€1\n"), transfer.Options{}, "row 3: \"€1\" in `unit_price` is in another currency")
		s.refuses(file, transfer.Options{ColumnTypes: map[string]string{"code": "integer"}}, "leave out --column-type")
		s.refuses(s.file("cheap.csv", "code\nx\n"), transfer.Options{}, "is a view")
		s.Configure("shop", "read_only=true")
		s.refuses(s.file("other.csv", "code\nx\n"), transfer.Options{}, "is read-only")
	})
}

func TestANameInAReferencesColumnIsToldToBeAnID(t *testing.T) {
	eachShop(t, "CREATE TABLE maker (id integer PRIMARY KEY, name text); CREATE TABLE tool (id integer PRIMARY KEY, maker integer REFERENCES maker)", func(_ *testing.T, s *shop) {
		s.refuses(s.file("tool.csv", "id,maker\n1,Acme\n"), transfer.Options{}, "`maker` is no id")
	})
}

func TestAMembersRightsHold(t *testing.T) {
	eachShop(t, priceSchema+"; INSERT INTO price VALUES (1, 'a', 'x', 1, 1), (2, 'b', 'y', 20, 1)", func(t *testing.T, s *shop) {
		s.AddMember(identity.Member{Database: "shop", Name: "jane"})
		s.Grant("shop", rights.Grant{Type: "price", To: "jane", Can: rights.Read | rights.Update, Where: "unit_price < 10", Hide: []string{"name"}})
		s.user = "jane"
		s.imports(s.file("price.csv", "code,unit_price\na,2\n"), transfer.Options{}, 0, 1)
		s.refuses(s.file("price.csv", "code,unit_price\na,12\n"), transfer.Options{}, "row 2: you may not update")
		s.refuses(s.file("other.csv", "code\nx\n"), transfer.Options{}, "no entity type")
		_, hidden := s.tryImport(s.file("price.csv", "code,name\na,z\n"), transfer.Options{})
		if hidden == nil || !strings.HasPrefix(hidden.Error(), "no property `name` on price; pass --map") {
			t.Errorf("a hidden property gives %v", hidden)
		}
		if got := s.exported("price", ".csv", transfer.ExportOptions{}); got != "id,code,unit_price,stock\n1,a,2,1\n" {
			t.Errorf("got %q", got)
		}
	})
}

func TestARefusedRowIsNamedAmongMany(t *testing.T) {
	eachShop(t, `CREATE TABLE p (id integer PRIMARY KEY); INSERT INTO p VALUES (1);
		CREATE TABLE c (id integer PRIMARY KEY, p integer REFERENCES p, late integer REFERENCES p DEFERRABLE INITIALLY DEFERRED, code text UNIQUE)`, func(_ *testing.T, s *shop) {
		file := func(odd string) string {
			lines := []string{"id,p,late,code"}
			for i := 1; i <= 160; i++ {
				lines = append(lines, fmt.Sprintf("%d,1,1,c%[1]d", i))
			}
			lines[70] = odd
			return s.file("c.csv", strings.Join(lines, "\n"))
		}
		for odd, want := range map[string]string{"70,2,1,x": "row 71: `p` refers to no p", "70,1,2,x": "row 71: `late` refers to no p", "70,1,1,c3": "row 71: `code` must be unique"} {
			s.refuses(file(odd), transfer.Options{}, want)
		}
		s.imports(file("70,1,1,x"), transfer.Options{}, 160, 0)
		s.imports(file("70,1,1,y"), transfer.Options{Key: []string{"id"}}, 0, 160)
	})
}
