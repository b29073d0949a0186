package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"cellarer/host"
	"cellarer/host/entities"
	"cellarer/host/exactjson"
	"cellarer/host/gate"
	"cellarer/host/modelling"
	"cellarer/sdk/abi"
)

func newModelCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "model",
		Short: "Move an application's model between databases",
		Example: `  cellarer model export test crm.json --app crm
  cellarer model import live crm.json`,
	}
	cmd.AddCommand(newModelExportCommand(a), newModelImportCommand(a))
	return cmd
}

func newModelExportCommand(a *app) *cobra.Command {
	var name string
	cmd := &cobra.Command{
		Use:   "export DB [FILE]",
		Short: "Write the model, or one app's, as JSON",
		Long: `Write the entity types, forms, pages, queries, scripts and groups, one item a line, to a file or to
standard output. The JSON is a call of write_model. It holds no entities or members.`,
		Example:           `  cellarer model export test crm.json --app crm`,
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: a.completeDatabase,
		RunE: a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) error {
			return asOperator(cmd, h, args[0], "model export", func(agent modelling.Agent) error {
				items, err := h.Modelling.Export(cmd.Context(), agent, name)
				if err != nil {
					return err
				}
				text := modelFile(items)
				if len(args) == 1 || args[1] == "-" {
					_, err = cmd.OutOrStdout().Write(text)
				} else if err = os.WriteFile(args[1], text, 0o600); err == nil {
					advise(cmd, "Wrote %d items to %s.", len(items), args[1])
				}
				return err
			})
		}),
	}
	cmd.Flags().StringVar(&name, "app", "", "only the app of this `name`")
	return cmd
}

// modelFile has a line for each item, so that two versions compare well.
func modelFile(items []abi.Item) []byte {
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = "\n  " + string(exactjson.Encode(item))
	}
	return []byte(`{"create": [` + strings.Join(lines, ",") + "\n]}\n")
}

func newModelImportCommand(a *app) *cobra.Command {
	var dryRun, allowDataLoss bool
	cmd := &cobra.Command{
		Use:   "import DB FILE",
		Short: "Bring in an exported model",
		Long: `Create the file's items, and update those that exist and differ, in one transaction. Nothing is
deleted. A FILE of - is standard input.`,
		Example: `  cellarer model import live crm.json --dry-run
  cellarer model export test | cellarer model import live -`,
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: a.completeDatabase,
		RunE: a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) error {
			call, err := readModelFile(cmd, args[1])
			if err != nil {
				return err
			}
			call.DryRun, call.AllowDataLoss = dryRun, allowDataLoss
			return asOperator(cmd, h, args[0], "model import", func(agent modelling.Agent) error {
				written, err := h.Modelling.Import(cmd.Context(), agent, call)
				if err != nil {
					return err
				}
				return printModelWritten(cmd, written)
			})
		}),
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show the DDL and what is affected, and keep nothing")
	cmd.Flags().BoolVar(&allowDataLoss, "allow-data-loss", false, "go on even if a changed property loses values")
	addJSONFlag(cmd)
	return cmd
}

func readModelFile(cmd *cobra.Command, path string) (call *abi.WriteModel, err error) {
	var text []byte
	if path == "-" {
		text, err = io.ReadAll(cmd.InOrStdin())
	} else {
		text, err = os.ReadFile(path)
	}
	if err != nil {
		return nil, err
	}
	call = &abi.WriteModel{}
	if err = gate.Decode(text, call); err == nil && len(bytes.TrimSpace(text)) == 0 {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not what `cellarer model export` writes: %w", path, err)
	}
	return call, nil
}

func printModelWritten(cmd *cobra.Command, written *abi.ModelWritten) error {
	if wantsJSON(cmd) {
		return printJSON(cmd.OutOrStdout(), written)
	}
	for _, statement := range written.DDL {
		fmt.Fprintln(cmd.OutOrStdout(), statement+";")
	}
	for _, effect := range written.Affected {
		advise(cmd, "%s: %s", tableCell(effect.Element), tableCell(effect.What))
	}
	switch {
	case written.Written == 0:
		advise(cmd, "The model has all of it already.")
	case written.DryRun:
		advise(cmd, "%d items would be written.", written.Written)
	default:
		advise(cmd, "Wrote %d items.", written.Written)
	}
	return nil
}

func asOperator(cmd *cobra.Command, h *host.Host, database, tool string, run func(modelling.Agent) error) error {
	return h.Transfer(cmd.Context(), database, "", tool, func(agent entities.Agent) error {
		return run(modelling.Agent{Caller: agent.Caller, Tool: tool})
	})
}
