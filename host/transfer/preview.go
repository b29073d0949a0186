package transfer

import (
	"context"

	"cellarer/host/entities"
	"cellarer/host/transfer/sheet"
)

// previewRows is how many rows a preview shows.
const previewRows = 5

// Heading is a column of a file.
type Heading struct {
	// Name is what [Options.Map] calls it, and Example is its first value among the first rows.
	Name, Example string
	// Nameless says that the file gives it no name.
	Nameless bool
}

// Headings returns a file's columns, before any is given to a property.
func Headings(ctx context.Context, path string, options Options) ([]Heading, error) {
	options.Map, options.File.LikelySheet = nil, options.Type
	file, err := sheet.Open(path, options.File)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	t, err := newTable(file, &options)
	if err != nil {
		return nil, err
	}
	headings := make([]Heading, len(t.columns))
	for i, c := range t.columns {
		headings[i] = Heading{Name: c.header, Nameless: t.headers[c.index] == ""}
	}
	read := 0
	for row, err := range t.rows(ctx, "reading") {
		if read++; err != nil || read > previewRows { // the import itself reports a bad row
			break
		}
		for i, c := range t.columns {
			if headings[i].Example == "" {
				headings[i].Example = row.Cell(c.index).Text
			}
		}
	}
	return headings, nil
}

// Match returns the place of the only name that a heading stands for, whatever its case, accents and separators; or -1.
func Match(heading string, names []string) int { return findName(heading, names) }

// Previewed is what an import would do.
type Previewed struct {
	Imported

	// Rows are the first rows as they are understood, with a value for each of Properties.
	Properties []string
	Rows       []entities.Row
}

// Preview checks every row of an import into an existing type, and keeps nothing.
func Preview(ctx context.Context, service *entities.Service, agent entities.Agent, path string, options Options) (*Previewed, error) {
	options.DryRun, options.File.LikelySheet = true, options.Type
	existing, err := service.EntityType(ctx, agent, options.Type)
	if err != nil {
		return nil, err
	}
	imported, err := Import(ctx, service, agent, path, options)
	if err != nil {
		return nil, err
	}
	file, err := sheet.Open(path, options.File)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	p, err := newPlan(ctx, file, &options, existing)
	if err != nil {
		return nil, err
	}
	preview := &Previewed{Imported: *imported, Properties: p.properties()}
	p.assigned = -1 // so that the rows come in the file's order
	for row, err := range p.values(ctx) {
		if err != nil {
			return nil, err
		}
		if preview.Rows = append(preview.Rows, row); len(preview.Rows) == previewRows {
			break
		}
	}
	return preview, nil
}
