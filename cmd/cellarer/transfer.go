package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"cellarer/host"
	"cellarer/host/entities"
	"cellarer/host/transfer"
	"cellarer/host/transfer/spelling"
)

func newImportCommand(a *app) *cobra.Command {
	var o transfer.Options
	var user string
	cmd := &cobra.Command{
		Use:   "import DB FILE",
		Short: "Bring in a CSV, TSV or XLSX file",
		Long: `Bring a file into an entity type, which is named after the file or the sheet. A new type gets its
properties from the file. In an existing one, a row updates the entity with its key, or creates one.

A bad row is named by its number, and nothing is kept. What is ambiguous stops the import, with the
option that settles it.`,
		Example: `  cellarer import shop prices.xlsx
  cellarer import shop new.csv --type prices --key code --dry-run
  cellarer import shop ceník.csv --encoding windows-1250 --decimal comma --map Cena=price`,
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: a.completeDatabase,
		RunE: a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) error {
			return h.Transfer(cmd.Context(), args[0], user, "import", func(agent entities.Agent) error {
				progress := newProgress(cmd)
				o.Progress = progress.show
				result, err := transfer.Import(cmd.Context(), h.Entities, agent, args[1], o)
				if progress.end(); err != nil {
					return err
				}
				return printImported(cmd, result)
			})
		}),
	}
	addImportFlags(cmd, &o)
	a.addTransferUser(cmd, &user)
	addJSONFlag(cmd)
	return cmd
}

func addImportFlags(cmd *cobra.Command, o *transfer.Options) {
	flags := cmd.Flags()
	flags.StringVar(&o.Type, "type", "", "the entity `type` (default: the name of the sheet or the file)")
	flags.StringSliceVar(&o.Key, "key", nil, "the `properties` by which a row finds its entity (default: the type's key, if the file has it)")
	flags.BoolVar(&o.DryRun, "dry-run", false, "check every row, and keep nothing")
	flags.BoolVar(&o.NoHistory, "no-history", false, "write no history: faster, but the import cannot be undone")
	flags.BoolVar(&o.NoScripts, "no-scripts", false, "run no save scripts: faster, but their rules are not checked")
	flags.StringVar(&o.File.Sheet, "sheet", "", "the `name` of the workbook's sheet")
	flags.StringVar(&o.File.Encoding, "encoding", "", "the `name` of a text file's encoding, such as windows-1250 (default utf-8)")
	addDelimiterFlag(cmd, &o.File.Delimiter)
	flags.IntVar(&o.HeaderRow, "header-row", 0, "the `number` of the row with the columns' names")
	flags.IntVar(&o.FirstRow, "first-row", 0, "the `number` of the first row of data")
	flags.IntVar(&o.LastRow, "last-row", 0, "the `number` of the last row of data")
	flags.StringSliceVar(&o.Columns, "columns", nil, "the columns' `names`, for a file without a header")
	flags.BoolVar(&o.Ragged, "ragged", false, "take the cells that a short row lacks as empty")
	addPairsFlag(cmd, &o.Map, "map", "`COLUMN=PROPERTY` names a column's property; COLUMN= leaves it out")
	addPairsFlag(cmd, &o.ColumnTypes, "column-type", "`COLUMN=TYPE` sets a new property's type: text, integer, decimal, float, boolean, date or datetime")
	addChoiceFlag(cmd, &o.Decimal, "decimal", "the decimal `mark`", map[string]spelling.Mark{"point": spelling.Point, "comma": spelling.Comma})
	addChoiceFlag(cmd, &o.Dates, "dates", "the `order` of day, month and year",
		map[string]spelling.Order{"dmy": spelling.DayFirst, "mdy": spelling.MonthFirst, "ymd": spelling.YearFirst})
	flags.StringArrayVar(&o.SerialDates, "serial-dates", nil, "a `column` whose numbers are a spreadsheet's days")
	flags.StringArrayVar(&o.Null, "null", nil, "a `text` that stands for no value")
}

func printImported(cmd *cobra.Command, result *transfer.Imported) error {
	if wantsJSON(cmd) {
		return printJSON(cmd.OutOrStdout(), result)
	}
	for _, note := range result.Notes {
		advise(cmd, "Note: %s.", tableCell(note))
	}
	var properties []string
	for _, p := range result.NewProperties {
		properties = append(properties, p.Name+" "+p.Type)
	}
	if properties != nil {
		advise(cmd, "%s", tableCell(fmt.Sprintf("New entity type %s: %s", result.Type, strings.Join(properties, ", "))))
	}
	summary := fmt.Sprintf("%s: %d created, %d updated", result.Type, result.Created, result.Updated)
	if result.Key != nil {
		summary += " by " + strings.Join(result.Key, ", ")
	}
	if result.DryRun {
		summary += "; a dry run, so nothing is kept"
	} else if result.ChangeID != "" {
		summary += "; change " + result.ChangeID
	}
	_, err := fmt.Fprintln(cmd.OutOrStdout(), tableCell(summary))
	return err
}

func newExportCommand(a *app) *cobra.Command {
	var o transfer.ExportOptions
	var user string
	cmd := &cobra.Command{
		Use:   "export DB TYPE FILE",
		Short: "Write entities to a CSV, TSV or XLSX file",
		Long: `Write a type's entities in the format of the file's extension, or with - as CSV to standard output.
Text never becomes a formula, and an import of the file gives the same entities.`,
		Example: `  cellarer export chinook Invoice invoices.xlsx --filter "Total > 10"
  cellarer export chinook Track - --props Name --props "GenreId.Name as genre" --sort Name`,
		Args:              cobra.ExactArgs(3),
		ValidArgsFunction: a.completeDatabase,
		RunE: a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) error {
			o.Search.Type = args[1]
			return h.Transfer(cmd.Context(), args[0], user, "export", func(agent entities.Agent) error {
				return export(cmd, h, agent, args[2], o)
			})
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&o.Search.Filter, "filter", "", "export only the entities for which this `expression` is true")
	flags.StringArrayVar(&o.Search.Props, "props", nil, "a column's `expression`, once for each (default: all properties)")
	flags.StringArrayVar(&o.Search.Sort, "sort", nil, "an `expression` to sort by, which may end in desc")
	addDelimiterFlag(cmd, &o.Style.Delimiter)
	addChoiceFlag(cmd, &o.Style.DecimalComma, "decimal", "the decimal `mark`", map[string]bool{"point": false, "comma": true})
	flags.BoolVar(&o.Style.ByteOrderMark, "bom", false, "begin with the byte-order mark by which Excel knows UTF-8")
	a.addTransferUser(cmd, &user)
	return cmd
}

func export(cmd *cobra.Command, h *host.Host, agent entities.Agent, path string, o transfer.ExportOptions) (err error) {
	var result *transfer.Exported
	if path == "-" {
		result, err = transfer.Export(cmd.Context(), h.Entities, agent, cmd.OutOrStdout(), ".csv", o)
	} else {
		progress := newProgress(cmd)
		o.Progress = progress.show
		result, err = transfer.ExportFile(cmd.Context(), h.Entities, agent, path, o)
		progress.end()
	}
	if err != nil {
		return err
	}
	if result.LeftOut != nil {
		advise(cmd, "Note: left out as credentials: %s.", tableCell(strings.Join(result.LeftOut, ", ")))
	}
	advise(cmd, "Entities exported: %d", result.Rows)
	return nil
}
