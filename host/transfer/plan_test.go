package transfer

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cellarer/host/transfer/sheet"
	"cellarer/host/transfer/spelling"
)

// understand spells what a new type would get from a file: its properties, then each row.
func understand(t testing.TB, content string, options Options) (string, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file.csv")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := sheet.Open(path, options.File)
	if err != nil {
		return "", err
	}
	defer file.Close()
	p, err := newPlan(context.Background(), file, &options, nil)
	if err != nil {
		return "", err
	}
	var properties []string
	for _, c := range p.columns {
		properties = append(properties, strings.TrimSuffix(fmt.Sprintf("%s:%s%d", c.property, c.kind, c.scale), "0"))
	}
	text := fmt.Sprint(properties)
	for row, err := range p.values(context.Background()) {
		if err != nil {
			return "", err
		}
		text += fmt.Sprint(row.Values)
	}
	return text, nil
}

const cleanFile = "code,name,price,added,active\n007,Tea,1234.50,2024-01-15,true\n120,Café,-4.25,2024-02-03,false\n"

var sameAsClean = map[string]string{
	"Czech Excel":     "\ufeffcode;name;price;added;active\r\n007;Tea;1\u00a0234,50 Kč;15. 1. 2024;PRAVDA\r\n120;Café;-4,25 Kč;3. 2. 2024;NEPRAVDA\r\n",
	"American Excel":  "code,name,price,added,active\r\n007,Tea,\"$1,234.50 \",1/15/2024,TRUE\r\n120,Café,($4.25),2/3/2024,FALSE\r\n,,,,\r\n",
	"German, by hand": "sep=;\ncode; name; price; added; active;\n007; Tea; 1.234,50; 15.01.24; ja;\n\n  \n120; Café; 4,25-; 03.02.24; nein;",
	"all quoted":      `"code","name","price","added","active"` + "\n" + `"007"," Tea ","1234.5","15/01/2024","yes"` + "\n" + `"","","","",""` + "\n" + `"120","Café","-4.25","03/02/2024","no"`,
	"a report":        "Price list, 2024\n# by the shop, for us, and them\nExported:\t2024-03-01\n\n\tcode\tname\tprice\tadded\tactive\n\t---\t---\t---\t---\t---\n\t007\tTea\t1.2345E+3\t15-Jan-2024\ttrue\n\t120\tCafé\t\u22124.25\tFeb 3, 2024\tfalse\n",
	"a padded title":  "Price list,,,,\n,,,,\n" + cleanFile,
	"from a chat":     "```csv\n" + cleanFile + "```\n",
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const want = "[code:text name:text price:decimal2 added:date active:boolean][007 Tea 1234.5 2024-01-15 true][120 Café -4.25 2024-02-03 false]"
	check := func(name, content string) {
		if got, err := understand(t, content, Options{}); got != want {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
	check("clean", cleanFile)
	for name, content := range sameAsClean {
		check(name, content)
	}
}

func TestTypesOfNewProperties(t *testing.T) {
	for cells, want := range map[string]string{
		"1|2.0|-3":                      "integer",
		"1|9223372036854775807":         "integer",
		"1|9223372036854775808":         "text",
		"1|007":                         "text",
		"+420123456789|+420987654321":   "text",
		"10.00|12.00":                   "decimal2",
		"1.5|0.0625":                    "decimal4",
		"1|NA|n/a|-":                    "integer",
		"NA|NA":                         "text",
		"0.30000000000000004|1":         "float",
		"1e-30|1":                       "float",
		"12345678901234567.89|1":        "text",
		"$5|€5":                         "text",
		"1979|Yesterday|Help":           "text",
		"yes|no|maybe":                  "text",
		"0|1":                           "integer",
		"2024-01-02|2024-01-02 10:30":   "datetime",
		"=\"12\"|=\"13\"":               "text",
		"192.168.0.1|10.0.0.1|10.0.0.2": "text",
	} {
		got, err := understand(t, "key;x\nk;"+strings.ReplaceAll(cells, "|", "\nk;"), Options{})
		if !strings.HasPrefix(got, "[key:text x:"+want+"]") {
			t.Errorf("%s: got %s, %v; want %s", cells, got, err, want)
		}
	}
}

func TestWhatTheFileSettles(t *testing.T) {
	for content, want := range map[string]string{
		"a;b\n1.234;2,5\n":                             "[a:integer b:decimal2][1234 2.5]",
		"a;b\n1.234;x\n0.5;y\n":                        "[a:decimal3 b:text][1.234 x][0.5 y]",
		"a,b\n1.234,x\n":                               "[a:decimal3 b:text][1.234 x]",
		"a,b\n01/02/2024,02/13/2024\n":                 "[a:date b:date][2024-01-02 2024-02-13]",
		"a,b\n01/01/2024,x\n":                          "[a:date b:text][2024-01-01 x]",
		"name,Phone\nx,777 123 456\n":                  "[name:text Phone:text][x 777 123 456]",
		"name,2023,2024\nx,1,2\n":                      "[name:text 2023:integer 2024:integer][x 1 2]",
		",a,b\n0,x,y\n1,z,w\n":                         "[column_1:integer a:text b:text][0 x y][1 z w]",
		"a,b\n\nx,y\nz,w\n":                            "[a:text b:text][x y][z w]",
		"Made by,me\nOn,2024-01-01\n\na,b\nx,1\n":      "[a:text b:integer][x 1]",
		"Towns\n\ntown\nBrno\n":                        "[Towns:text][town][Brno]",
		"a,b\n,-\nx,1\n":                               "[a:text b:integer][x 1]",
		"a,b,c\n\"\",,\" x\"\n":                        "[a:text b:text c:text][ <nil>  x]",
		"a,b,c,d\n1,,,\n2,x,,\n3,,,\n":                 "[a:integer b:text c:text d:text][1 <nil> <nil> <nil>][2 x <nil> <nil>][3 <nil> <nil> <nil>]",
		"Cafe\u0301  au\u00a0lait,\"b\nc\"\nTotal,1\n": "[Café au lait:text b c:integer][Total 1]",
	} {
		if got, err := understand(t, content, Options{}); got != want {
			t.Errorf("%q: got %s, %v; want %s", content, got, err, want)
		}
	}
}

var doubts = []struct {
	content, message string
	// cure is the option that the message names, and want what the file then gives.
	cure Options
	want string
}{
	{"a;b\nx;1.234\n", "row 2: \"1.234\" in `b` is ambiguous; pass --decimal point to read it as 1.234, or --decimal comma for 1234", Options{Decimal: spelling.Comma}, "[x 1234]"},
	{"a,b\nx,\"1,234\"\n", "--decimal comma", Options{Decimal: spelling.Comma}, "[x 1.234]"},
	{"a,b\nx,01/02/2024\n", "row 2: \"01/02/2024\" in `b` is ambiguous; pass --dates dmy to read it as 2024-02-01, or --dates mdy for 2024-01-02", Options{Dates: spelling.MonthFirst}, "[x 2024-01-02]"},
	{"a,b\nx,24-03-15\n", "--dates ymd for 2024-03-15", Options{Dates: spelling.YearFirst}, "[x 2024-03-15]"},
	{"a;b\nx;1,5\ny;2.5\n", "row 3: \"2.5\" in `b` is not spelled like \"1,5\" in row 2", Options{ColumnTypes: map[string]string{"B": "text"}}, "[x 1,5][y 2.5]"},
	{"a,b\nx,13/01/2024\ny,01/13/2024\n", "row 3: \"01/13/2024\" in `b` is not spelled like", Options{LastRow: 2}, "[x 2024-01-13]"},
	{"a,b\nx,1\ny,2\nz,ask\n", "row 4: \"ask\" in `b` is no number, but 2 other cells there are", Options{Null: []string{"ask"}}, "[z <nil>]"},
	{"a,b\nx,2024-01-01\ny,2024-02-30\nz,2024-03-01\n", "row 3: \"2024-02-30\" in `b` is no date", Options{Map: map[string]string{"b": "", "a": "c"}}, "[c:text][x][y][z]"},
	{"a,b\nname,(kg)\nx,1\ny,2\n", "--first-row", Options{FirstRow: 3}, "[a:text b:integer][x 1][y 2]"},
	{"a,due date\nx,45323\n", "--serial-dates \"due date\"", Options{SerialDates: []string{"due_date"}}, "[x 2024-02-01]"},
	{"a,b\nx,1\nTotal:,1\n", "row 3: \"Total:\" looks like a total or a footnote, not like data; pass --last-row 2", Options{LastRow: 3}, "[x 1][Total: 1]"},
	{"a,b,c\nx,y,z\n\nPrices without tax,,\n", "row 4", Options{LastRow: 2}, "[x y z]"},
	{"x,1\ny,2\n", "row 1: it looks like data (\"1\")", Options{Columns: []string{"a", "b"}}, "[a:text b:integer][x 1][y 2]"},
	{"a,,c\nx,y,z\nu,v,w\n", "rows 1 and 2 could both be the header", Options{HeaderRow: 1}, "[a:text column_2:text c:text][x y z][u v w]"},
	{"a,b,c\nx,y,z\nx,y,z\nx,y\n", "row 4: it has 2 cells, but there are 3 columns", Options{Ragged: true}, "[x y <nil>]"},
	{"a,b\nx,1\nx,1\nx,1\ny,2,5\n", "row 5: \"5\" stands beyond the last of the 2 columns", Options{HeaderRow: 1, Columns: []string{"a", "b", "c"}, Ragged: true}, "[y 2 5]"},
	{"a,b\nx,1\ny,2,5\n", "row 3: \"5\" stands beyond", Options{LastRow: 2}, "[x 1]"},
	{"a,b\nx,y\ny,z,w\n", "row 3: \"w\" stands beyond", Options{LastRow: 2}, "[x y]"},
	{"a,A\nx,y\n", "columns 1 and 2 are both `A`", Options{HeaderRow: 1, Columns: []string{"a", "b"}}, "[a:text b:text][x y]"},
	{"a\n1,5\n2,5\n", "--delimiter", Options{File: sheet.Options{Delimiter: ';'}}, "[1.5][2.5]"},
}

func TestWhatIsInDoubtIsNamedWithItsCure(t *testing.T) {
	for _, test := range doubts {
		if got, err := understand(t, test.content, Options{}); err == nil || !strings.Contains(err.Error(), test.message) {
			t.Errorf("%q: got %s, %v; want the message %s", test.content, got, err, test.message)
		}
		if got, err := understand(t, test.content, test.cure); !strings.HasSuffix(got, test.want) {
			t.Errorf("%q with its cure: got %s, %v; want %s", test.content, got, err, test.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, test := range []struct {
		content string
		options Options
		want    string
	}{
		{" \n", Options{}, "the file is empty"},
		{"a,b\n", Options{}, "the file has no rows of data"},
		{cleanFile, Options{HeaderRow: 9}, "row 9: it is empty"},
		{cleanFile, Options{ColumnTypes: map[string]string{"prize": "text"}}, "--column-type: the file has no column `prize`; did you mean `price`?"},
		{cleanFile, Options{ColumnTypes: map[string]string{"price": "money"}}, `--column-type: no type "money"`},
		{cleanFile, Options{ColumnTypes: map[string]string{"name": "integer"}}, "row 2: \"Tea\" in `name` is no number"},
		{cleanFile, Options{ColumnTypes: map[string]string{"name": "boolean"}}, "row 2: \"Tea\" in `name` is neither true nor false"},
		{cleanFile, Options{Decimal: spelling.Comma}, "row 2: \"1234.50\" in `price` is no number; write it like 1234,5"},
		{cleanFile, Options{Key: []string{"cod"}}, "--key: no column is imported as `cod`; did you mean `code`?"},
		{"a\nx\n", Options{Map: map[string]string{"a": ""}}, "no column is left"},
		{"a,b\nx,1\ny,1\n,2\n,2\ny,1.0\nx,1\n", Options{Key: []string{"a", "b"}}, "row 6: it has the same `a`, `b` as row 3"},
	} {
		if got, err := understand(t, test.content, test.options); err == nil || !strings.HasPrefix(err.Error(), test.want) {
			t.Errorf("%q: got %s, %v; want %s", test.content, got, err, test.want)
		}
	}
}

// FuzzPlan checks that the first reading is thorough: what it accepts, the second can convert.
func FuzzPlan(f *testing.F) {
	for _, content := range sameAsClean {
		f.Add(content)
	}
	for _, test := range doubts {
		f.Add(test.content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		if _, err := understand(t, content, Options{}); err != nil && strings.Contains(err.Error(), "; write ") && !strings.Contains(content, "write") {
			t.Errorf("%q passed the survey, and then: %v", content, err)
		}
	})
}
