package view_test

import (
	"bytes"
	"mime/multipart"
	"net/url"
	"os"
	"strings"
	"testing"

	"cellarer/host/store/storetest"
	"cellarer/host/web/webtest"
)

func wantFile(t *testing.T, got *webtest.Answer, lines ...string) {
	t.Helper()
	text := strings.ReplaceAll(got.Want(200).Body, "\r\n", "\n")
	if wanted := "\ufeff" + strings.Join(lines, "\n") + "\n"; text != wanted || !strings.HasPrefix(got.Header.Get("Content-Disposition"), "attachment") {
		t.Errorf("%s:\n got %q\nwant %q", got.Path, text, wanted)
	}
}

func TestAnExportHasWhatItsTableHas(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		s := newShop(t, engine)
		s.put(`"name": "f", "type": "filter", "entity_type": "sale", "property": "amount"`,
			`"name": "t", "type": "table", "entity_type": "sale", "props": ["client_id", "stage", "amount * 2 as twice", "cost"], "sort": ["twice"], "limit": 1`,
			`"name": "x", "type": "pivot", "entity_type": "sale", "group_by": ["client_id", "month(sold)"], "measures": ["sum(amount)"]`)
		wantFile(t, s.jane.Get("/shop/types/sale/export?format=csv&stage.is=lead&sort=-sold&size=1&skip=1"),
			"id,name,client_id,stage,amount,sold,urgent", "3,'=1+1,1,lead,100,2026-03-02,false", "1,Kettles,1,lead,1200.5,2026-01-10,true")
		wantFile(t, s.jane.Get("/shop/pages/p/export?format=csv&control=t&f.from=50"), "Client,Stage,Twice", "Zeta,Lead,200", "Zeta,Lead,2401")
		s.jane.Header.Set("Accept-Language", "cs")
		wantFile(t, s.jane.Get("/shop/pages/p/export?format=csv&control=x"),
			`Client;"Sold, měsíc";Částka`, "Alfa <b>;2026-01;40", "Zeta;2026-01;1200,5", "Zeta;2026-03;100")
		s.jane.Get("/shop/types/sale/export?format=exe").Want(404)
		s.jane.Get("/shop/pages/p/export?format=csv&control=f").Want(404)
		s.jane.Get("/shop/types/sale/export?format=csv&amount.from=x").Want(422)
	})
}

// upload sends a file with pairs of fields.
func upload(t *testing.T, visitor *webtest.Visitor, path, content string, fields ...string) *webtest.Answer {
	t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	file, err := form.CreateFormFile("file", "any.csv")
	if err == nil {
		_, err = file.Write([]byte(content))
	}
	for i := 0; i < len(fields) && err == nil; i += 2 {
		err = form.WriteField(fields[i], fields[i+1])
	}
	if err != nil || form.Close() != nil {
		t.Fatal(err)
	}
	return visitor.Send("POST", path, form.FormDataContentType(), &body)
}

const importSales = "/shop/types/sale/import"

func TestAnImportIsPreviewedMadeAndUndone(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		s, scratch := newShop(t, engine), t.TempDir()
		t.Setenv("TMPDIR", scratch)
		const file = "Prices for spring\n\nID;Name;Client;Amount;Colour;cost\n1;Kettles;1;1 300,25;red;5\n;Trays;2;7,5;blue;6\n"
		previewed := upload(t, s.jane, importSales, file).Want(200, "To add: 1. To update: 1.", "These columns are left out: Colour, cost.", "Row 3 is taken as the header")
		want(t, previewed.Lacks("--header-row"), "tr", "Row|Id|Name|Client|Amount", "4|1|Kettles|Zeta|1,300.25", "5||Trays|Alfa <b>|7.50")
		const table = "/shop/types/sale?columns=name&columns=amount"
		before := []string{"Kettles|1,200.50", "Žluté cups|40.00", "=1+1|100.00"}
		want(t, s.jane.Get(table), "tbody tr", before...)

		done := upload(t, s.jane, importSales, file, "do", "import", "map.Name", "", "map.Colour", "name").Want(200, "Added: 1. Found and updated: 1.")
		want(t, s.jane.Get(table), "tbody tr", "red|1,300.25", before[1], before[2], "blue|7.50")
		if kept, err := os.ReadDir(scratch); err != nil || len(kept) > 0 {
			t.Errorf("the node has kept %v: %v", kept, err)
		}

		undo := url.Values{"change": {attribute(find(t, done, "#import-done input")[0], "value")}}
		s.jane.Post(importSales+"/undo", undo).Want(200, "The import was not undone") // she may not delete
		s.admin.Post(importSales+"/undo", undo).Want(200, "The import was undone.")
		want(t, s.jane.Get(table), "tbody tr", before...)
	})
}

func TestAnExportedFileImportsUnchanged(t *testing.T) {
	s := newShop(t, storetest.SQLite)
	before := texts(t, s.admin.Get("/shop/types/sale"), "tr")
	for _, language := range []string{"cs", "en"} {
		s.admin.Header.Set("Accept-Language", language)
		for _, format := range []string{"csv", "xlsx"} {
			file := s.admin.Get("/shop/types/sale/export?format=" + format).Body
			storetest.Exec(t, s.source, "DELETE FROM sale")
			upload(t, s.admin, importSales, file, "do", "import").Want(200)
		}
	}
	want(t, s.admin.Get("/shop/types/sale"), "tr", before...)
}

func TestARefusedImportNamesItsCauseAndKeepsNothing(t *testing.T) {
	s := newShop(t, storetest.SQLite)
	s.agent.Call("write_model", `{"create": [{"kind": "script", "set": {"entity_type": "sale", "event": "before_save",
		"source": "if (entity.amount < 0) throw new Error('No refunds.')"}}]}`)
	const ambiguous, windows = "name,client_id,sold\nA,1,01/02/2026\n", "name,client_id\n\x8elut\xe9,1\n"
	for _, c := range []struct {
		file   string
		fields []string
		says   string
	}{
		{"", nil, "The file is empty"},
		{"name,client_id,amount\nA,1,5\nB,1,five\n", nil, `Row 3: "five" in amount is no number`},
		{"name,client_id,amount\nA,1,5\nB,1,-5\n", nil, "No refunds."},
		{"name,client_id\nA,1\nB,3\n", nil, "Row 3"},
		{"id,name,client_id\n4,Mine,1\n", nil, "Row 2"},
		{"name,client_id,x\nA,1,5\n", []string{"map.x", "cost"}, "No property cost"},
		{"client_id\n1\n", nil, "name is required on sale. Give it a column."},
		{"a,b\n1,2\n", nil, "No column has the name of a property"},
		{"name,name\nA,B\n", nil, "Two columns are called “name”"},
		{ambiguous, nil, "Set “Dates” to “day, month, year” to read it as 2026-02-01"},
		{ambiguous, []string{"last-row", "x"}, "“Last row” takes the number of a row."},
		{windows, nil, "“Encoding” to “Windows-1252”"},
	} {
		for _, step := range []string{"preview", "import"} {
			got := upload(t, s.jane, importSales, c.file, append(c.fields, "do", step)...).Lacks("import-confirm")
			if problem := strings.Join(texts(t, got, ".view-problem"), ""); got.Status/100 != 4 || !strings.Contains(problem, c.says) || strings.Contains(problem, "--") {
				t.Errorf("%s of %q: %d %q, want %q", step, c.file, got.Status, problem, c.says)
			}
		}
	}
	s.admin.Get("/shop/types/sale").Want(200, "1–5 of 5", "Paul's urns")
	want(t, upload(t, s.jane, importSales, ambiguous), ".view-cure label", "Dates")
	upload(t, s.jane, importSales, ambiguous, "dates", "mdy").Want(200, "2 Jan 2026")
	upload(t, s.jane, importSales, windows, "encoding", "windows-1250").Want(200, "Žluté")
	upload(t, s.jane, "/shop/types/client/import", "name\nA\n").Want(403)
	s.jane.Post(importSales, nil).Want(422, "Choose a file.")
}
