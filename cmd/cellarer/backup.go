package main

import (
	"strings"
	"time"

	"github.com/spf13/cobra"

	"cellarer/host"
	"cellarer/host/backup"
	"cellarer/host/identity"
	"cellarer/host/store"
	"cellarer/host/vault"
	"cellarer/sdk/abi"
)

func newBackupCommand(a *app) *cobra.Command {
	return backupCommand(a, &cobra.Command{
		Use:   "backup FILE",
		Short: "Write the whole home to one file",
		Long: `Write every database, and the accounts, plugins and audit log, to one file. The server may go on
serving. Read-only sources, folders of documents and the key of the secrets are not included.`,
		Example: `  cellarer backup /backups/cellarer.backup`,
		Args:    cobra.ExactArgs(1),
	})
}

func newDBBackupCommand(a *app) *cobra.Command {
	return backupCommand(a, &cobra.Command{
		Use:   "backup DB FILE",
		Short: "Write a database to one file",
		Long: `Write a database's data, history, model, grants, members, settings and plugins to one file. The server
may go on serving. Of a read-only source, all but the data is written. PostgreSQL needs pg_dump on PATH.`,
		Example: `  cellarer db backup crm crm.backup`,
		Args:    cobra.ExactArgs(2),
	})
}

// databaseAndFile reads `[DB] FILE`. An empty name, as from an unset variable, must not come to mean the whole home.
func databaseAndFile(args []string) (database, file string, _ error) {
	if len(args) == 1 {
		return "", args[0], nil
	}
	if args[0] == "" {
		return "", "", abi.Errorf(abi.CodeInvalid, "the database's name is empty")
	}
	return args[0], args[1], nil
}

func backupCommand(a *app, cmd *cobra.Command) *cobra.Command {
	var opts backup.Options
	cmd.Flags().BoolVar(&opts.NoData, "no-data", false, "leave out the sources, with the history and grants in them, if you back those up otherwise")
	cmd.RunE = a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) error {
		database, file, err := databaseAndFile(args)
		if err != nil {
			return err
		}
		opts.Database = database
		made, err := backup.Create(cmd.Context(), h, file, opts)
		if err != nil {
			return err
		}
		advise(cmd, "Wrote %s.", file)
		for _, d := range made.WithoutData {
			advise(cmd, "Not included: the data of %s. Back up %s by itself.", d.Name, store.Redact(d.Location))
		}
		if made.NeedsKey {
			advise(cmd, "Not included: the key that opens its secrets and sources' passwords. Keep a copy of %s, or of $%s, apart from it.", vault.KeyFile, vault.KeyVariable)
		}
		return nil
	})
	return cmd
}

func newRestoreCommand(a *app) *cobra.Command {
	var (
		opts   backup.RestoreOptions
		places []string
	)
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Bring back a home from a backup",
		Long: `Bring back every database of a backup, and what is server-wide. All is checked before anything changes.
Databases that the backup lacks are left alone.`,
		Example: `  cellarer restore cellarer.backup --dry-run --replace
  cellarer restore cellarer.backup --home /srv/new --credentials --to shop=postgres://app@db2/shop`,
		Args: cobra.ExactArgs(1),
		RunE: a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) error {
			opts.To = map[string]string{}
			for _, place := range places {
				name, source, _ := strings.Cut(place, "=")
				if source == "" || strings.Contains(name, "/") {
					return abi.Errorf(abi.CodeInvalid, "--to takes DB=SOURCE").WithHint("as in --to shop=postgres://app@localhost/shop")
				}
				opts.To[name] = source
			}
			return restore(cmd, h, args[0], opts)
		}),
	}
	cmd.Flags().StringArrayVar(&places, "to", nil, "restore a database to a SQLite file or a PostgreSQL URL, as `DB=SOURCE`; may be repeated")
	addRestoreFlags(cmd, &opts)
	return cmd
}

func newDBRestoreCommand(a *app) *cobra.Command {
	var (
		opts  backup.RestoreOptions
		place string
	)
	cmd := &cobra.Command{
		Use:   "restore DB FILE",
		Short: "Bring back a database from a backup",
		Long: `Bring back a database, under its own name or another, from its backup or from a home's. All is checked
before anything changes. PostgreSQL needs pg_restore and psql on PATH.`,
		Example: `  cellarer db restore crm crm.backup --replace
  cellarer db restore crm-monday crm.backup`,
		Args: cobra.ExactArgs(2),
		RunE: a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) error {
			database, file, err := databaseAndFile(args)
			if err != nil {
				return err
			}
			opts.Database, opts.To = database, map[string]string{database: place}
			return restore(cmd, h, file, opts)
		}),
	}
	cmd.Flags().StringVar(&place, "to", "", "restore it to this `SOURCE`: a SQLite file or a PostgreSQL URL")
	cmd.Flags().StringVar(&opts.From, "from", "", "the database's `name` in a home's backup, if it is not DB")
	addRestoreFlags(cmd, &opts)
	return cmd
}

func addRestoreFlags(cmd *cobra.Command, opts *backup.RestoreOptions) {
	flags := cmd.Flags()
	flags.BoolVar(&opts.Replace, "replace", false, "overwrite what is there; all that was written since the backup is lost")
	flags.BoolVar(&opts.Credentials, "credentials", false, "bring back the backup's tokens and passwords, even those revoked since")
	flags.BoolVar(&opts.NoData, "no-data", false, "leave the sources as they are, and restore only members, settings and plugins")
	flags.BoolVar(&opts.NoSecrets, "no-secrets", false, "leave plugins' secrets as they are, as when their key is lost")
	flags.BoolVar(&opts.DryRun, "dry-run", false, "check everything and change nothing")
}

func restore(cmd *cobra.Command, h *host.Host, file string, opts backup.RestoreOptions) error {
	restored, err := backup.Restore(cmd.Context(), h, file, opts)
	if err != nil {
		return err
	}
	done := "Restored"
	if opts.DryRun {
		done = "Would restore"
	}
	advise(cmd, "%s the backup of %s.", done, restored.CreatedAt.Format(time.RFC3339))
	for _, d := range restored.Databases {
		if d.WithData {
			advise(cmd, "  %s, to %s", d.Name, d.Source)
		} else {
			advise(cmd, "  %s, without data: it serves what is at %s", d.Name, d.Source)
		}
		for _, note := range [][2]string{
			{"members again", strings.Join(d.Returned, ", ")}, {"no longer members", strings.Join(d.Removed, ", ")}, {"the file that was there is now", d.Aside},
		} {
			if note[1] != "" {
				advise(cmd, "    %s: %s", note[0], note[1])
			}
		}
	}
	if !opts.Credentials {
		advise(cmd, "Only this home's own tokens and passwords hold. `cellarer token create DB %s` makes a token; --credentials brings back the backup's.", identity.Administrator)
	}
	return nil
}
