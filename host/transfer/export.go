package transfer

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"cellarer/host/entities"
	"cellarer/host/model"
	"cellarer/host/transfer/sheet"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// ExportOptions say what to export, and how to spell a text file.
type ExportOptions struct {
	Search abi.Search
	// Style's delimiter is by default that of the file's extension.
	Style    sheet.TextStyle
	Progress func(Progress)
}

// Exported is the result of an export.
type Exported struct {
	Rows int
	// LeftOut names the credentials, of which the file could hold only the mask.
	LeftOut []string
}

// ExportFile exports in the format of the path's extension. The file is
// replaced only once the export is complete.
func ExportFile(ctx context.Context, service *entities.Service, agent entities.Agent, path string, options ExportOptions) (*Exported, error) {
	draft, err := os.CreateTemp(filepath.Dir(path), ".cellarer-export-")
	if err != nil {
		return nil, fmt.Errorf("cannot write in the folder of %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(draft.Name())
	result, err := Export(ctx, service, agent, draft, filepath.Ext(path), options)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return nil, err
	}
	return result, os.Rename(draft.Name(), path)
}

// Export writes the entities that the agent may read, in the format of an extension such as .csv.
func Export(ctx context.Context, service *entities.Service, agent entities.Agent, out io.Writer, extension string, options ExportOptions) (*Exported, error) {
	writer, err := newWriter(out, extension, options)
	if err != nil {
		return nil, err
	}
	e := &exporter{writer: writer, options: options}
	if err := service.Export(ctx, agent, &options.Search, e.begin, e.write); err != nil {
		return nil, err
	}
	return &e.result, writer.Flush()
}

func newWriter(out io.Writer, extension string, options ExportOptions) (sheet.Writer, error) {
	extension, style := strings.ToLower(extension), options.Style
	delimiter, isText := map[string]byte{".csv": ',', ".tsv": '\t'}[extension]
	switch {
	case isText:
		style.Delimiter = cmp.Or(style.Delimiter, delimiter)
		return sheet.NewTextWriter(out, style), nil
	case extension != ".xlsx":
		return nil, abi.Errorf(abi.CodeInvalid, "no format has the extension %q", extension).WithHint("end the file's name in .csv, .tsv or .xlsx")
	case style != sheet.TextStyle{}:
		return nil, abi.Errorf(abi.CodeInvalid, "a workbook has no delimiter, decimal mark or byte-order mark").WithHint("leave those options out")
	default:
		return sheet.NewWorkbookWriter(out, options.Search.Type)
	}
}

type exporter struct {
	writer  sheet.Writer
	options ExportOptions
	columns []entities.Column
	cells   []sheet.Cell
	result  Exported
}

func (e *exporter) begin(columns []entities.Column) error {
	e.columns = columns
	for _, c := range columns {
		if c.Masked {
			e.result.LeftOut = append(e.result.LeftOut, c.Name)
		} else {
			e.cells = append(e.cells, sheet.Cell{Kind: sheet.Text, Text: c.Name})
		}
	}
	return e.writer.Write(e.cells)
}

func (e *exporter) write(values []any) error {
	e.cells = e.cells[:0]
	for i, c := range e.columns {
		if !c.Masked {
			e.cells = append(e.cells, cellOf(values[i], c.Type))
		}
	}
	if e.result.Rows++; e.result.Rows%progressEvery == 0 && e.options.Progress != nil {
		e.options.Progress(Progress{Stage: "writing", Rows: e.result.Rows})
	}
	return e.writer.Write(e.cells)
}

// cellOf goes by the value as well as the type: SQLite holds any text in any
// column, and only text cells are guarded against becoming formulas.
func cellOf(v any, t model.Type) sheet.Cell {
	switch v := v.(type) {
	case bool:
		return sheet.Cell{Kind: sheet.Boolean, Text: strconv.FormatBool(v)}
	case json.Number:
		return sheet.Cell{Kind: sheet.Number, Text: string(v)}
	case string:
		kind := sheet.Text
		if t.Kind.IsNumber() && value.IsNumeral(v) && json.Valid([]byte(v)) {
			kind = sheet.Number
		} else if t.Kind.IsTime() && isISODate(v) {
			kind = sheet.Date
		}
		return sheet.Cell{Kind: kind, Text: v}
	default:
		return sheet.Cell{}
	}
}

func isISODate(text string) bool {
	moment, ok := value.ParseMoment(text)
	return ok && moment.ISO() == text
}
