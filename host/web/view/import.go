package view

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"

	"cellarer/host/apps"
	"cellarer/host/model"
	"cellarer/host/plaintext"
	"cellarer/host/transfer"
	"cellarer/host/web/page"
	"cellarer/host/web/screen"
	"cellarer/sdk/abi"
)

// largestImport is the size of the largest file, in bytes.
const largestImport = 20 << 20

// importing is the page that imports a file. The file is sent with the preview
// and again with the import, so either may go to any node.
type importing struct {
	*screen.Visit

	Target        *apps.Type
	Action, Table string
	// Names are those of the properties that a file can have.
	Names    string
	Settings []setting
	// Open says that the settings hold something, or the cure.
	Open    bool
	Columns []mapping
	Refusal string
	Notes   []string
	Preview *preview
	Done    *transfer.Imported
}

// mapping is a column of the file, and the choice of its property.
type mapping struct {
	transfer.Heading
	Field   string
	Options []option
}

type preview struct {
	Created, Updated int
	Columns          []heading
	Rows             []tableRow
}

func mayImport(t *apps.Type) bool { return (t.CanCreate || t.CanUpdate) && !t.View }

// importable returns the properties that a file's columns can be given to.
func importable(t *apps.Type) []*apps.Property {
	return slices.DeleteFunc(slices.Clone(t.Properties), func(p *apps.Property) bool {
		return !p.Key && !p.Creatable && !p.Updatable || p.Masked || p.Type == model.FileType
	})
}

func openImport(v *screen.Visit) (*importing, error) {
	t, err := v.Type(v.Name("type"))
	if err != nil {
		return nil, err
	}
	if !mayImport(t) {
		return nil, page.Refuse(http.StatusForbidden, v.T("You may neither add to {0} nor change it.", t.Label))
	}
	var names []string
	for _, p := range importable(t) {
		names = append(names, p.Label)
	}
	return &importing{Visit: v, Target: t, Table: v.TypePath(t.Name), Action: v.TypePath(t.Name) + "/import", Names: strings.Join(names, " · ")}, nil
}

func (m *importing) show(status int) error {
	title := m.T("Import")
	return m.Show(Bundle, page.View{Template: "import.html", Title: title + " · " + m.Target.Label, Data: m, Status: status},
		page.Link{Label: m.Target.Label, Path: m.Table}, page.Link{Label: title, Path: m.Action})
}

func (s *server) showImport(v *screen.Visit) error {
	m, err := openImport(v)
	if err != nil {
		return err
	}
	return m.show(http.StatusOK)
}

func (s *server) importFile(v *screen.Visit) error {
	m, err := openImport(v)
	if err != nil {
		return err
	}
	options, err := m.readSettings()
	if err == nil {
		err = s.withFile(v, func(ctx context.Context, file *os.File) error { return s.take(ctx, m, file, options) }, nil)
	}
	if err == nil {
		return m.show(http.StatusOK)
	}
	var known bool
	if refusal, ok := errors.AsType[*abi.Error](err); ok && refusal.Hint != "" {
		err = refusal.WithHint("%s", m.reword(refusal.Hint))
	}
	if m.Refusal, known = v.Problem(err); !known {
		return err
	}
	return m.show(page.StatusOf(err))
}

func (s *server) take(ctx context.Context, m *importing, file *os.File, options transfer.Options) error {
	upload, _, err := m.FormFile("file")
	if err != nil {
		return page.Refuse(http.StatusUnprocessableEntity, m.T("Choose a file."))
	}
	defer upload.Close()
	if _, err := io.Copy(file, upload); err != nil {
		return err
	}
	headings, err := transfer.Headings(ctx, file.Name(), options)
	if err != nil {
		return err
	}
	if options.Map, err = m.assign(headings); err != nil {
		return err
	}
	if m.Field("do") == "import" {
		m.Done, err = s.Files.Import(ctx, m.GateCall(), file.Name(), options)
		return err
	}
	previewed, err := s.Files.Preview(ctx, m.GateCall(), file.Name(), options)
	if err != nil {
		return err
	}
	return m.preview(previewed)
}

// assign gives each column the property that was chosen for it, or else the one that has its name or its label.
func (m *importing) assign(headings []transfer.Heading) (map[string]string, error) {
	var names, labels, leftOut []string
	var choices []apps.Choice
	for _, p := range importable(m.Target) {
		names, labels, choices = append(names, p.Name), append(labels, p.Label), append(choices, apps.Choice{Value: p.Name, Label: p.Label})
	}
	assigned, used := map[string]string{}, false
	for _, h := range headings {
		field, property := "map."+h.Name, ""
		if _, twice := assigned[h.Name]; twice {
			return nil, page.Refuse(http.StatusUnprocessableEntity, m.T("Two columns are called “{0}”. Rename one of them in the file.", h.Name))
		}
		if m.PostForm.Has(field) {
			property = m.PostForm.Get(field)
		} else if i := transfer.Match(h.Name, names); i >= 0 {
			property = names[i]
		} else if i := transfer.Match(h.Name, labels); i >= 0 {
			property = names[i]
		}
		assigned[h.Name], used = property, used || property != ""
		if h.Nameless && h.Example == "" && property == "" { // a margin, unless the import finds something in it
			delete(assigned, h.Name)
			continue
		}
		if m.Columns = append(m.Columns, mapping{h, field, options(m.T("Leave out"), choices, property)}); property == "" {
			leftOut = append(leftOut, h.Name)
		}
	}
	if !used {
		return nil, page.Refuse(http.StatusUnprocessableEntity, m.T("No column has the name of a property. Say below what each column holds."))
	}
	if leftOut != nil {
		m.Notes = append(m.Notes, m.T("These columns are left out: {0}.", strings.Join(leftOut, ", ")))
	}
	return assigned, nil
}

func (m *importing) preview(previewed *transfer.Previewed) error {
	m.Preview = &preview{Created: previewed.Created, Updated: previewed.Updated}
	for _, note := range previewed.Notes {
		text, _ := m.Problem(abi.Errorf(abi.CodeInvalid, "%s", m.reword(note)))
		m.Notes = append(m.Notes, text)
	}
	s := newSource(m.Visit, m.Target, model.Selection{})
	columns, err := s.columns(previewed.Properties)
	if err != nil {
		return err
	}
	rows := make([]screen.Row, len(previewed.Rows))
	for i, read := range previewed.Rows {
		rows[i] = screen.Row{}
		for j, c := range columns {
			rows[i][c.key] = read.Values[j]
		}
	}
	for _, c := range columns {
		if c.isList() { // the file's text, not yet a list
			c.property = nil
		}
		if err := s.learn(rows, c); err != nil {
			return err
		}
		m.Preview.Columns = append(m.Preview.Columns, heading{link: link{Label: c.label}, Number: c.numeric})
	}
	for i, row := range rows {
		shown := tableRow{Title: m.Number(previewed.Rows[i].Number)}
		for _, c := range columns {
			shown.Cells = append(shown.Cells, cell{escape(plaintext.Shorten(s.text(c, row[c.key]), longestText)), c.numeric})
		}
		m.Preview.Rows = append(m.Preview.Rows, shown)
	}
	return nil
}

func (s *server) undoImport(v *screen.Visit) error {
	m, err := openImport(v)
	if err != nil {
		return err
	}
	if err := v.Do("undo_change", abi.Undo{ChangeID: v.Field("change")}, nil); err != nil {
		v.FlashError(v.T("The import was not undone: {0}", explain(v, err)))
	} else {
		v.Flash(v.T("The import was undone."))
	}
	return v.Redirect(m.Table)
}
