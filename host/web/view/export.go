package view

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"mime"
	"net/http"
	"os"
	"slices"
	"strconv"
	"time"

	"cellarer/host/entities"
	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/transfer"
	"cellarer/host/transfer/sheet"
	"cellarer/host/web/page"
	"cellarer/host/web/screen"
)

// mostExportedGroups bounds an aggregate's export, each thousand of which is worked out anew.
const mostExportedGroups = 20_000

var exportTypes = map[string]string{"csv": "text/csv; charset=utf-8", "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"}

func exportLinks(s state) []link {
	s = s.rewound().beneath("export")
	return []link{{Label: "Excel (XLSX)", Address: s.with("format", "xlsx").address()}, {Label: "CSV", Address: s.with("format", "csv").address()}}
}

func (s *server) exportType(v *screen.Visit) error {
	t, err := typeTable(v)
	if err != nil {
		return err
	}
	return s.export(t)
}

func (s *server) exportControl(v *screen.Visit) error {
	p, err := s.openPage(v)
	if err != nil {
		return err
	}
	c, err := p.control(v.Query("control"), model.TableControl, model.PivotControl)
	if err != nil {
		return err
	}
	defer p.countQuery(c, time.Now())
	source, err := p.source(c)
	if err != nil {
		return err
	}
	return s.export(&table{source: source, state: p.state.of(c.Name), label: cmp.Or(c.Label, source.entityType.Label)})
}

// export sends all of a table's rows, as it is searched, filtered and sorted.
// The file is finished before it is sent, so a failure is a page and never half a file.
func (s *server) export(t *table) error {
	format := t.Query("format")
	if exportTypes[format] == "" {
		return page.ErrNotFound
	}
	if err := t.prepare(); err != nil {
		return err
	}
	if err := t.narrow(); err != nil {
		return err
	}
	return s.withFile(t.Visit, func(ctx context.Context, file *os.File) error {
		options := transfer.ExportOptions{Search: t.search()}
		if format == "csv" {
			// Excel reads a CSV file as its user writes numbers.
			comma := t.DecimalMark() == ","
			options.Style = sheet.TextStyle{ByteOrderMark: true, DecimalComma: comma, Delimiter: map[bool]byte{true: ';'}[comma]}
		}
		if t.Aggregates() {
			return t.exportGroups(file, "."+format, options)
		}
		options.Search.Props = t.exportedProps()
		options.Search.Sort = unnamed(t.Sort, t.all)
		_, err := s.Files.Export(ctx, t.GateCall(), file, "."+format, options)
		return err
	}, func(file *os.File) {
		header := t.W.Header()
		header.Set("Content-Type", exportTypes[format])
		header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": t.label + "." + format}))
		http.ServeContent(t.W, t.Request.Request, "", time.Time{}, file)
	})
}

// exportedProps returns the columns of a designed table as people read them.
// A type's own table gives names and stored values, so that its file can be imported again.
func (t *table) exportedProps() (props []string) {
	if len(t.Props) == 0 {
		if len(t.state.all("columns")) == 0 {
			return nil
		}
		for _, c := range t.shown {
			props = append(props, c.source+" as "+expr.Spell(c.name))
		}
		return props
	}
	for i, heading := range t.distinctLabels() {
		c := t.shown[i]
		shown := c.in(t.Lang)
		if c.direct && c.is(model.ReferenceType, model.ChoiceType) && !c.property.Masked {
			shown = "label(" + c.source + ", '" + t.Lang + "')"
		}
		props = append(props, shown+" as "+expr.Spell(heading))
	}
	return props
}

// distinctLabels returns the headings of the columns that are shown, numbered where two are the same.
func (t *table) distinctLabels() (labels []string) {
	for _, c := range t.shown {
		label := c.label
		for n := 2; slices.Contains(labels, label); n++ {
			label = c.label + " " + strconv.Itoa(n)
		}
		labels = append(labels, label)
	}
	return labels
}

func (t *table) exportGroups(out io.Writer, extension string, options transfer.ExportOptions) error {
	groups, more, err := t.read(0, mostExportedGroups)
	if err != nil {
		return err
	}
	if more {
		return page.Refuse(http.StatusUnprocessableEntity, t.T("There are more than {0} groups. Narrow the table, and export it again.", mostExportedGroups))
	}
	var columns []entities.Column
	for i, label := range t.distinctLabels() {
		columns = append(columns, entities.Column{Name: label})
		if c := t.shown[i]; c.is(model.DateType, model.DateTimeType) {
			columns[i].Type.Kind = model.DateTime
		} else if c.numeric {
			columns[i].Type.Kind = model.Decimal
		}
	}
	rows := make([][]any, len(groups))
	for i, group := range groups {
		for _, c := range t.shown {
			value := group[c.key]
			switch value.(type) {
			case nil, bool, string, json.Number:
			default:
				value = t.text(c, value)
			}
			if value != nil && c.is(model.ReferenceType, model.ChoiceType) {
				value = t.text(c, group[c.key])
			}
			rows[i] = append(rows[i], value)
		}
	}
	return transfer.ExportRows(out, extension, options, columns, rows)
}
