package sheet

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// readAll reads a file that is held in memory.
func readAll(content []byte, options Options) ([]Row, error) {
	f := &File{Name: "file"}
	defer f.Close()
	if err := f.recognize(io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))), options); err != nil {
		return nil, err
	}
	var rows []Row
	for row, err := range f.Rows() {
		if err != nil {
			return rows, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// show spells rows as 1:a|b 2:c|d, with a sign before a cell that is not typed.
func show(rows []Row, err error) string {
	if err != nil {
		return err.Error()
	}
	signs := map[Kind]string{Quoted: `"`, Text: "'", Number: "#", Boolean: "?", Date: "@", Broken: "!"}
	var lines []string
	for _, row := range rows {
		var cells []string
		for _, cell := range row.Cells {
			cells = append(cells, signs[cell.Kind]+cell.Text)
		}
		lines = append(lines, fmt.Sprintf("%d:%s", row.Number, strings.Join(cells, "|")))
	}
	return strings.Join(lines, " ")
}

var textFiles = []struct {
	name, content, want string
	options             Options
}{
	{name: "any line end", content: "a,b\r\n1,2\r3,4\n\n5,6", want: "1:a|b 2:1|2 3:3|4 5:5|6"},
	{name: "a cell of two lines", content: "a,b\n\"x\ny\",2\n3,4\n", want: "1:a|b 2:\"x\ny|2 4:3|4"},
	{name: "Windows line ends within a cell", content: "a,b\r\n\"x\r\ny\",2\r\n", want: "1:a|b 2:\"x\ny|2"},
	{name: "spaces around cells", content: "a, b \n \"x, \" ,\u00a02\n", want: "1:a|b 2:\"x, |2"},
	{name: "empty text and no value", content: "a,b,c\n\"\",,x\n", want: "1:a|b|c 2:\"||x"},
	{name: "quotes within a cell", content: "a,b\n5\" disk,\"Weird\" Al\n", want: "1:a|b 2:5\" disk|\"Weird\" Al"},
	{name: "text kept from Excel", content: "a,b,c\n=\"007\",'=1+1,'tis\n", want: "1:a|b|c 2:'007|'=1+1|'tis"},
	{name: "semicolons and decimal commas", content: "a;b, net\nx;1,5\ny;2,5\n", want: "1:a|b, net 2:x|1,5 3:y|2,5"},
	{name: "commas and lists", content: "a,b\nx,p;q;r\ny,p;q;r\n", want: "1:a|b 2:x|p;q;r 3:y|p;q;r"},
	{name: "one column with a comma", content: "a\nx, y\nz\n", want: "1:a 2:x, y 3:z"},
	{name: "titles above a short table", content: "x, y\nz\nz\na,b,c\n1,2,3\n", want: "1:x|y 2:z 3:z 4:a|b|c 5:1|2|3"},
	{name: "tabs and line ends in quotes", content: "a,b\nx,\"\t\n\t\n\t\"\n", want: "1:a|b 2:x|\"\t\n\t\n\t"},
	{name: "a declared delimiter", content: "sep=:\na:b,c\n", want: "2:a|b,c"},
	{name: "a named delimiter", content: "a:b,c\n", options: Options{Delimiter: ':'}, want: "1:a|b,c"},
	{name: "a byte-order mark", content: "\ufeff\"a\",b\n", want: "1:\"a|b"},
	{name: "UTF-16", content: "\xff\xfea\x00\t\x00\x7e\x01", want: "1:a|ž"},
	{name: "a named encoding", content: "a,\x9e", options: Options{Encoding: "windows-1250"}, want: "1:a|ž"},
	{name: "an unnamed encoding", content: "a,b\nx,\x9e", want: `row 2: "\x9e" is not UTF-8; name the file's encoding`},
	{name: "a wrong byte after a mark", content: "\ufeffa,b\nx,\x9e", options: Options{Encoding: "utf-8"}, want: "row 2: \"\\x9e\" is not UTF-8"},
	{name: "an unknown encoding", content: "a", options: Options{Encoding: "klingon"}, want: `no encoding "klingon"`},
	{name: "UTF-16 without a mark", content: "a\x00,\x00", want: "row 1: it holds a NUL byte"},
	{name: "an open quote", content: "a,b\n1,2\n3,\"x\n4,y\n", want: "row 3: a quote is opened and never closed"},
	{name: "an open quote closed by the next", content: "a,b\n1,2\n3,\"x\n4,\"y\"\n", want: "row 3: text follows the quote"},
	{name: "an old workbook", content: "\xd0\xcf\x11\xe0", want: "the file is an old XLS workbook"},
	{name: "a sheet of a text file", content: "a", options: Options{Sheet: "x"}, want: "a text file has no sheets"},
}

func TestTextFiles(t *testing.T) {
	for _, test := range textFiles {
		rows, err := readAll([]byte(test.content), test.options)
		if got := show(rows, err); got != test.want && (err == nil || !strings.HasPrefix(got, test.want)) {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestTextLimits(t *testing.T) {
	for content, want := range map[string]string{
		"a,b\n\"" + strings.Repeat("x", MaxRowSize):  "row 2 is longer than 16 MiB",
		"a,b\n" + strings.Repeat(",", MaxRowSize+9):  "row 2 is longer than 16 MiB",
		"a,b\n" + strings.Repeat("x,", MaxColumns+1): "row 2 has more than 1000 columns",
	} {
		if got := show(readAll([]byte(content), Options{})); !strings.HasPrefix(got, want) {
			t.Errorf("got %.80q, want %q", got, want)
		}
	}
}

func TestOpen(t *testing.T) {
	folder := t.TempDir()
	if _, err := Open(folder, Options{}); err == nil || !strings.Contains(err.Error(), "not a plain file") {
		t.Errorf("a folder gives %v", err)
	}
	path := filepath.Join(folder, "Ceník 2024.TXT")
	if err := os.WriteFile(path, []byte("a;b\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	f, err := Open(path, Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	for _, err := range f.Rows() {
		if err != nil || f.Name != "Ceník 2024" || f.Delimiter != ';' || f.Progress() != 1 {
			t.Errorf("got %+v at %v: %v", f, f.Progress(), err)
		}
	}
}

// FuzzText also holds the splitter to encoding/csv wherever that reads a file.
func FuzzText(f *testing.F) {
	for _, test := range textFiles {
		f.Add([]byte(test.content))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		_, _ = readAll(content, Options{})
		reference := csv.NewReader(bytes.NewReader(content))
		reference.FieldsPerRecord = -1
		records, err := reference.ReadAll()
		unusual := func(r rune) bool { return r > '~' || r < ' ' && r != '\n' || strings.ContainsRune("'= ", r) }
		if err != nil || len(content) > MaxColumns || bytes.ContainsFunc(content, unusual) {
			return
		}
		rows, err := readAll(content, Options{Delimiter: ','})
		if err != nil {
			t.Fatal(err)
		}
		var got [][]string
		for _, row := range rows {
			record := make([]string, row.Width)
			for i := range record {
				record[i] = row.Cell(i).Text
			}
			got = append(got, record)
		}
		isEmpty := func(record []string) bool { return strings.Join(record, "") == "" }
		if got, want := slices.DeleteFunc(got, isEmpty), slices.DeleteFunc(records, isEmpty); !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
