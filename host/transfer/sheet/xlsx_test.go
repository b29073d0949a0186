package sheet

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

// The styles of a test workbook are numbered in this order, from 1.
const testStyles = `<styleSheet><numFmts>
<numFmt numFmtId="164" formatCode="[$-405]d\.\ mmmm\ yyyy;@"/><numFmt numFmtId="165" formatCode="[Red]#,##0.00\ &quot;days&quot;"/>
<numFmt numFmtId="166" formatCode="000\ 00"/><numFmt numFmtId="167" formatCode="[h]:mm"/></numFmts>
<cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="22"/><xf numFmtId="49"/><xf numFmtId="164"/><xf numFmtId="165"/><xf numFmtId="166"/><xf numFmtId="167"/></cellXfs>
</styleSheet>`

const testStrings = `<sst><si><t> plain </t></si><si><r><t>ri</t></r><r><rPr><b/></rPr><t>ch_x000D_!</t></r><rPh><t>guide</t></rPh></si></sst>`

func workbookParts(sheet string) map[string]string {
	return map[string]string{
		"_rels/.rels": `<Relationships><Relationship Id="a" Type="x/officeDocument" Target="xl/workbook.xml"/></Relationships>`,
		"xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="a" Type="x/worksheet" Target="/xl/worksheets/one.xml"/>
			<Relationship Id="b" Type="x/styles" Target="styles.xml"/><Relationship Id="c" Type="x/sharedStrings" Target="strings.xml"/></Relationships>`,
		"xl/workbook.xml":       `<workbook xmlns:r="r"><sheets><sheet name="Sheet1" r:id="a"/></sheets></workbook>`,
		"xl/styles.xml":         testStyles,
		"xl/strings.xml":        testStrings,
		"xl/worksheets/one.xml": "<worksheet><sheetData>" + sheet + "</sheetData></worksheet>",
	}
}

func pack(t testing.TB, parts map[string]string) []byte {
	t.Helper()
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for name, content := range parts {
		part, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		if err == nil {
			_, err = io.WriteString(part, content)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

var storedCells = map[string]string{
	`<c t="s"><v>0</v></c>`:                         "plain",
	`<c t="s" s="3"><v>0</v></c>`:                   "' plain ",
	`<c t="s"><v>1</v></c>`:                         "rich\r!",
	`<c t="inlineStr"><is><t>a&amp;b</t></is></c>`:  "a&b",
	`<c t="str"><f>A1</f><v>1.234</v></c>`:          "1.234",
	`<c r="C1"><v>1.234</v></c>`:                    "||#1.234",
	`<c><v>0.30000000000000004</v></c>`:             "#0.3",
	`<c><v>9007199254740993</v></c>`:                "#9007199254740993",
	`<c><v>1.5E+300</v></c>`:                        "#1.5e+300",
	`<c s="5"><v>45323</v></c>`:                     "#45323",
	`<c s="1"><v>45323</v></c>`:                     "@2024-02-01",
	`<c s="4"><v>59</v></c>`:                        "@1900-02-28",
	`<c s="2"><v>45323</v></c>`:                     "@2024-02-01T00:00:00",
	`<c s="1"><v>45323.437499999996</v></c>`:        "@2024-02-01T10:30:00",
	`<c s="1" t="d"><v>2024-02-01T00:00:00</v></c>`: "2024-02-01",
	`<c s="1"><v>-1</v></c>`:                        "!#####",
	`<c s="6"><v>1100</v></c>`:                      "'011 00",
	`<c s="7"><v>1.25</v></c>`:                      "'30:00:00",
	`<c t="b"><v>0</v></c>`:                         "?false",
	`<c t="e"><f>1/0</f><v>#DIV/0!</v></c>`:         "!#DIV/0!",
	`<c><f>1+1</f></c>`:                             "!#UNCALCULATED",
}

func TestWorkbookCells(t *testing.T) {
	for stored, want := range storedCells {
		if got := show(readAll(pack(t, workbookParts(`<row r="7">`+stored+`</row>`)), Options{})); got != "7:"+want {
			t.Errorf("%s is read as %q, want %q", stored, got, "7:"+want)
		}
	}
}

func TestWorkbookThatCountsFrom1904(t *testing.T) {
	parts := workbookParts(`<row><c s="1"><v>43861</v></c></row>`)
	parts["xl/workbook.xml"] = strings.Replace(parts["xl/workbook.xml"], "<sheets>", `<workbookPr date1904="1"/><sheets>`, 1)
	if got := show(readAll(pack(t, parts), Options{})); got != "1:@2024-02-01" {
		t.Errorf("got %s", got)
	}
}

func TestBadWorkbooksAreRefused(t *testing.T) {
	const sheet, row = "xl/worksheets/one.xml", `<row><c><v>1</v></c><c><v>2</v></c></row>`
	for _, test := range []struct{ part, content, want string }{
		{sheet, "<worksheet><sheetData>" + row, "a part ends too early"},
		{sheet, "<worksheet><sheetData>" + row + "<row><c", "not a sound XLSX workbook"},
		{sheet, `<row><c t="s"><v>2</v></c></row>`, "a text that is not there"},
		{sheet, `<row><c><v>NaN</v></c></row>`, `a number is spelled "NaN"`},
		{sheet, `<row><c r="XFD1"><v>1</v></c></row>`, "more than 1000 columns"},
		{sheet, `<row><c><v>` + strings.Repeat("1", MaxRowSize+1<<17), "a row of more than 16 MiB"},
		{"xl/styles.xml", strings.Repeat(" ", maxIndexSize+1), "unpacks to more than 16 MiB"},
		{"xl/workbook.xml", "<workbook/>", "it has no sheet"},
		{"_rels/.rels", "<Relationships/>", "it holds no document"},
	} {
		parts := workbookParts(row)
		parts[test.part] = test.content
		if got := show(readAll(pack(t, parts), Options{})); !strings.Contains(got, test.want) {
			t.Errorf("got %.200q, want %q", got, test.want)
		}
	}
	flipped := bytes.Replace(pack(t, workbookParts(row)), []byte("<v>2"), []byte("<v>3"), 1)
	if got := show(readAll(flipped, Options{})); !strings.Contains(got, "checksum") {
		t.Errorf("a changed byte gives %q", got)
	}
}

func TestUnpackedSizeIsLimited(t *testing.T) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, name := range []string{"a", "b"} {
		if _, err := archive.CreateRaw(&zip.FileHeader{Name: name, Method: zip.Deflate, UncompressedSize64: MaxUnpackedSize/2 + 1}); err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	if got := show(readAll(packed.Bytes(), Options{})); !strings.Contains(got, "unpacks to more than 2 GiB") {
		t.Errorf("got %q", got)
	}
}

func TestManyStringsGoToDiskAndAreRemoved(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	parts := workbookParts(`<row><c t="s"><v>0</v></c><c t="s"><v>2</v></c><c t="s"><v>3</v></c></row>`)
	parts["xl/strings.xml"] = "<sst><si><t>first</t></si><si><t>" + strings.Repeat("x", stringsInMemory) + "</t></si><si/><si><t>last</t></si></sst>"
	if got := show(readAll(pack(t, parts), Options{})); got != "1:first||last" {
		t.Errorf("got %.80q", got)
	}
	if left, err := os.ReadDir(folder); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, err)
	}
}

func TestChoosingASheet(t *testing.T) {
	book := excelize.NewFile()
	err := book.SetCellStr("Sheet1", "B2", "A cover")
	for _, name := range []string{"Prices", "Stock", "Lookup"} {
		_, sheetErr := book.NewSheet(name)
		err = errors.Join(err, sheetErr, book.SetSheetRow(name, "A1", &[]string{name, "x"}))
	}
	check := func(options Options, want string) {
		t.Helper()
		content, writeErr := book.WriteToBuffer()
		if err := errors.Join(err, writeErr); err != nil {
			t.Fatal(err)
		}
		if got := show(readAll(content.Bytes(), options)); got != want {
			t.Errorf("%+v gives %q, want %q", options, got, want)
		}
	}
	err = errors.Join(err, book.SetSheetVisible("Lookup", false))
	check(Options{}, `the workbook has several sheets with data: "Prices", "Stock"; choose one with --sheet`)
	check(Options{LikelySheet: "stock"}, "1:Stock|x")
	check(Options{Sheet: "lookup"}, "1:Lookup|x")
	check(Options{Sheet: "Costs"}, `the workbook has no sheet "Costs"; it has "Sheet1", "Prices", "Stock", "Lookup"`)
	err = book.DeleteSheet("Stock")
	check(Options{}, "1:Prices|x")
}

func FuzzWorkbook(f *testing.F) {
	for stored := range storedCells {
		f.Add(fmt.Sprintf("<row>%s</row>", stored), testStrings, testStyles)
	}
	f.Fuzz(func(t *testing.T, sheet, sharedStrings, styles string) {
		parts := workbookParts(sheet)
		parts["xl/strings.xml"], parts["xl/styles.xml"] = sharedStrings, styles
		rows, _ := readAll(pack(t, parts), Options{})
		for _, row := range rows {
			if len(row.Cells) > MaxColumns || row.Cells[len(row.Cells)-1].Kind == Blank {
				t.Errorf("got %+v", row)
			}
		}
	})
}
