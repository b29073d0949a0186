package view

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"cellarer/host/apps"
	"cellarer/host/plaintext"
	"cellarer/host/transfer"
	"cellarer/host/transfer/spelling"
	"cellarer/host/web/page"
)

// setting is an option of an import. Its name is that of the command's flag, by which errors name the cure.
type setting struct {
	Name, Label, Type, Value string
	Options                  []option
	// Cure says that an error names it.
	Cure bool
}

var encodings = []apps.Choice{
	{Value: "windows-1250", Label: "Windows-1250"}, {Value: "windows-1252", Label: "Windows-1252"}, {Value: "windows-1257", Label: "Windows-1257"},
	{Value: "windows-1251", Label: "Windows-1251"}, {Value: "iso-8859-2", Label: "ISO 8859-2"}, {Value: "iso-8859-15", Label: "ISO 8859-15"},
	{Value: "macintosh", Label: "Mac Roman"}, {Value: "shift_jis", Label: "Shift JIS"}, {Value: "gb18030", Label: "GB 18030"},
	{Value: "utf-16le", Label: "UTF-16LE"}, {Value: "utf-16be", Label: "UTF-16BE"},
}

// readSettings lays out the settings, and returns what they say.
func (m *importing) readSettings() (o transfer.Options, err error) {
	add := func(s setting) string {
		s.Value = m.Field(s.Name)
		m.Settings, m.Open = append(m.Settings, s), m.Open || s.Value != ""
		return s.Value
	}
	text := func(name, label string) string { return add(setting{Name: name, Label: label, Type: "text"}) }
	list := func(name, label string) []string { return plaintext.Split(text(name, label), ";") }
	row := func(name, label string) int {
		given := add(setting{Name: name, Label: label, Type: "number"})
		n, bad := strconv.Atoi(cmp.Or(given, "0"))
		if bad != nil || n < 0 {
			err = page.Refuse(http.StatusUnprocessableEntity, m.T("“{0}” takes the number of a row.", label))
		}
		return n
	}
	choose := func(name, label, none string, choices ...apps.Choice) string {
		return add(setting{Name: name, Label: label, Options: options(none, choices, m.Field(name))})
	}
	choice := func(value, label string) apps.Choice { return apps.Choice{Value: value, Label: label} }
	var properties []apps.Choice
	for _, p := range importable(m.Target) {
		properties = append(properties, choice(p.Name, p.Label))
	}
	auto := m.T("Automatic")

	o.Type = m.Target.Name
	if key := choose("key", m.T("Match rows by"), auto, properties...); key != "" {
		o.Key = []string{key}
	}
	o.Decimal = map[string]spelling.Mark{"point": spelling.Point, "comma": spelling.Comma}[choose("decimal", m.T("Numbers"), auto,
		choice("point", "1,234.5"), choice("comma", "1.234,5"))]
	o.Dates = map[string]spelling.Order{"dmy": spelling.DayFirst, "mdy": spelling.MonthFirst, "ymd": spelling.YearFirst}[choose("dates", m.T("Dates"), auto,
		choice("dmy", m.T("day, month, year")), choice("mdy", m.T("month, day, year")), choice("ymd", m.T("year, month, day")))]
	o.File.Encoding = choose("encoding", m.T("Encoding"), "UTF-8", encodings...)
	o.File.Delimiter = map[string]byte{",": ',', ";": ';', "tab": '\t', "|": '|'}[choose("delimiter", m.T("Delimiter"), auto,
		choice(",", ","), choice(";", ";"), choice("tab", m.T("Tab")), choice("|", "|"))]
	o.File.Sheet = text("sheet", m.T("Sheet"))
	o.HeaderRow, o.FirstRow, o.LastRow = row("header-row", m.T("Row of the names")), row("first-row", m.T("First row")), row("last-row", m.T("Last row"))
	o.Ragged = choose("ragged", m.T("Allow short rows"), m.T("No"), choice("yes", m.T("Yes"))) != ""
	o.Null = list("null", m.T("Texts for no value"))
	o.SerialDates = list("serial-dates", m.T("Columns of day numbers"))
	o.Columns = list("columns", m.T("Names, if the file has none"))
	return o, err
}

// flag matches a flag in a hint, with the value that follows it if that is one.
var flag = regexp.MustCompile(`(?:\b([Pp]ass) )?--([a-z-]+)(?: ("(?:[^"\\]|\\.)*"|\d+|point|comma|[dmy]{3}\b|windows-\d+|utf-16[lb]e))?`)

// reword turns the flags in a hint into the settings of this page, and marks them.
func (m *importing) reword(hint string) string {
	hint = strings.Replace(hint, "give it in values", "give it a column", 1)
	return flag.ReplaceAllStringFunc(hint, func(found string) string {
		parts := flag.FindStringSubmatch(found)
		verb, name, value := map[string]string{"pass": "set ", "Pass": "Set "}[parts[1]], parts[2], parts[3]
		i := slices.IndexFunc(m.Settings, func(s setting) bool { return s.Name == name })
		if name == "map" {
			return verb + "“" + m.T("Columns") + "”"
		} else if i < 0 {
			return found
		}
		s := &m.Settings[i]
		if m.Preview == nil {
			s.Cure, m.Open = true, true
		}
		if at := slices.IndexFunc(s.Options, func(o option) bool { return o.Value == value }); at > 0 {
			value = "“" + s.Options[at].Label + "”"
		}
		if value != "" {
			value = " to " + value
		}
		return verb + "“" + s.Label + "”" + value
	})
}
