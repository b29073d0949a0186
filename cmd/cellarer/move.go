package main

import (
	"github.com/spf13/cobra"

	"cellarer/host"
	"cellarer/host/backup"
	"cellarer/host/store"
)

func newMoveCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "move-catalog URL",
		Short: "Copy the catalog to PostgreSQL, for several nodes",
		Long: `Copy the catalog, with its accounts, tokens, sessions and plugins, to a new or empty PostgreSQL database.
Stop the server first: what changes later is not copied. The original, and the databases' data, stay where they are.`,
		Example:           `  cellarer move-catalog postgres://cellarer@db/catalog`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) error {
			moved, err := backup.MoveCatalog(cmd.Context(), h, args[0])
			if err == nil {
				advise(cmd, "Copied %d rows to %s. To use it, give every command --catalog, or set $CELLARER_CATALOG.", moved, store.Redact(args[0]))
			}
			return err
		}),
	}
}

func newDBMoveCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "move DB URL",
		Short: "Move a database that Cellarer made from SQLite to PostgreSQL",
		Long: `Copy a database's data, model, history, grants, shares and attachments to a new or empty PostgreSQL
database, check the copy, and serve that. Close it to writes first. The SQLite file stays as it is.`,
		Example: `  cellarer db set crm read_only=true
  cellarer db move crm postgres://app@localhost/crm
  cellarer db set crm read_only=false`,
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: a.completeDatabase,
		RunE: a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) error {
			moved, err := backup.MoveDatabase(cmd.Context(), h, args[0], args[1])
			if err == nil {
				advise(cmd, "Moved %s, with %d entities, to %s. The original is still at %s.", args[0], moved.Entities, store.Redact(args[1]), moved.From)
				advise(cmd, "`cellarer db set %s read_only=false` opens it to writes again.", args[0])
			}
			return err
		}),
	}
}
