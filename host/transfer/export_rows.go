package transfer

import (
	"io"

	"cellarer/host/entities"
)

// ExportRows writes rows that are already read, such as an aggregate's, as [Export] writes entities.
func ExportRows(out io.Writer, extension string, options ExportOptions, columns []entities.Column, rows [][]any) error {
	writer, err := newWriter(out, extension, options)
	if err != nil {
		return err
	}
	e := &exporter{writer: writer, options: options}
	if err := e.begin(columns); err != nil {
		return err
	}
	for _, row := range rows {
		if err := e.write(row); err != nil {
			return err
		}
	}
	return writer.Flush()
}
