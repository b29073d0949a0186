package main

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"cellarer/host"
	"cellarer/host/identity"
	"cellarer/host/store"
)

func newDBCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "db",
		Short:   "Attach, create, configure and back up databases",
		Example: `  cellarer db attach chinook chinook.sqlite`,
	}
	cmd.AddCommand(newDBAttachCommand(a), newDBCreateCommand(a), newDBSetCommand(a), newDBListCommand(a), newDBDetachCommand(a),
		newDBBackupCommand(a), newDBRestoreCommand(a), newDBMoveCommand(a))
	return cmd
}

func newDBAttachCommand(a *app) *cobra.Command {
	var writable bool
	cmd := &cobra.Command{
		Use:   "attach DB SOURCE",
		Short: "Serve a SQLite file or a PostgreSQL database under a name",
		Long: `Serve a SQLite file or a PostgreSQL database at /DB. Its types, keys and references are read from
the source. Without --writable, the source is never written.`,
		Example: `  cellarer db attach chinook chinook.sqlite
  cellarer db attach shop postgres://app@localhost/shop --writable`,
		Args: cobra.ExactArgs(2),
		RunE: a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) error {
			_, unknown := store.FindDatabase(cmd.Context(), h.Catalog.DB, args[0])
			if err := h.Databases.Attach(cmd.Context(), identity.Operator, args[0], args[1], writable); err != nil {
				return err
			}
			// Advice to make a token would revoke the one that is in use.
			switch {
			case unknown != nil:
				adviseOnNewDatabase(cmd, "Attached", args[0])
			case writable:
				advise(cmd, "Attached %s again, writable, with its members and tokens. `cellarer token set %[1]s USER --scope read,write` lets a token write.", args[0])
			default:
				advise(cmd, "Attached %s again, read-only, with its members and tokens. --writable allows writes.", args[0])
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&writable, "writable", false, "allow writes, and keep history and rights in _cellarer_ tables of the source")
	return cmd
}

func newDBCreateCommand(a *app) *cobra.Command {
	var url string
	cmd := &cobra.Command{
		Use:   "create DB",
		Short: "Make an empty, writable database",
		Example: `  cellarer db create crm
  cellarer db create crm --url postgres://app@localhost/crm`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) error {
			if err := h.Databases.Create(cmd.Context(), identity.Operator, args[0], url); err != nil {
				return err
			}
			adviseOnNewDatabase(cmd, "Created", args[0])
			return nil
		}),
	}
	cmd.Flags().StringVar(&url, "url", "", "make it at this PostgreSQL `URL` instead of as a SQLite file in the home folder")
	return cmd
}

func adviseOnNewDatabase(cmd *cobra.Command, done, name string) {
	advise(cmd, "%s %s. `cellarer token create %[2]s %[3]s` makes a token for it, and `cellarer user add %[2]s USER` a member.", done, name, identity.Administrator)
}

func newDBSetCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "set DB KEY=VALUE...",
		Short: "Change a database's settings",
		Long: `Change a database's settings. A list is comma-separated, and an empty one clears the setting.

  anonymous    true lets callers without a token read what is public
  read_only    true refuses every write
  usage_log    true records how the database is used
  seats        how many members may be active at once; 0 is no limit
  mcp_allow    the users and groups (group:NAME, group:admins) who may use MCP; empty admits all members
  allowed_ips  the addresses and CIDR ranges that may call; empty allows all`,
		Example: `  cellarer db set chinook mcp_allow=jane,group:admins seats=10
  cellarer db set chinook allowed_ips=10.0.0.0/8,2001:db8::/32`,
		Args: cobra.MinimumNArgs(2),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, typed string) (keys []string, _ cobra.ShellCompDirective) {
			if len(args) == 0 {
				return a.completeDatabase(cmd, args, typed)
			}
			for _, key := range identity.SettingKeys() {
				keys = append(keys, key+"=")
			}
			return keys, cobra.ShellCompDirectiveNoSpace | cobra.ShellCompDirectiveNoFileComp
		},
		RunE: a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) error {
			if err := h.Identity.Configure(cmd.Context(), identity.Operator, args[0], args[1:]...); err != nil {
				return err
			}
			record, err := store.FindDatabase(cmd.Context(), h.Catalog.DB, args[0])
			if err != nil {
				return err
			}
			empty, err := h.Identity.EmptyGroups(cmd.Context(), record.Name, record.MCPAllow...)
			warnOfGroups(cmd, empty)
			return err
		}),
	}
}

// listedDatabase adds the source without its password.
type listedDatabase struct {
	*store.Database
	Source string `json:"source"`
}

func newDBListCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the databases and their settings",
		Example: `  cellarer db list --json`,
		Args:    cobra.NoArgs,
		RunE: a.withHost(func(cmd *cobra.Command, h *host.Host, _ []string) error {
			databases, err := store.Databases(cmd.Context(), h.Catalog.DB)
			if err != nil {
				return err
			}
			listed := make([]listedDatabase, len(databases))
			for i, d := range databases {
				d.MCPAllow, d.AllowedIPs = append([]string{}, d.MCPAllow...), append([]string{}, d.AllowedIPs...) // [] rather than null
				listed[i] = listedDatabase{d, store.Redact(d.Location)}
			}
			header := []string{"NAME", "SOURCE", "WRITES", "ANONYMOUS", "SEATS", "MCP_ALLOW", "ALLOWED_IPS"}
			return printList(cmd, listed, header, func(d listedDatabase) []string {
				seats := ""
				if d.Seats > 0 {
					seats = strconv.Itoa(d.Seats)
				}
				return []string{d.Name, d.Source, yesNo(d.TakesWrites()), yesNo(d.Anonymous), seats, strings.Join(d.MCPAllow, ","), strings.Join(d.AllowedIPs, ",")}
			})
		}),
	}
	addJSONFlag(cmd)
	return cmd
}

func newDBDetachCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:               "detach DB",
		Short:             "Stop serving a database",
		Long:              `Stop serving a database, and forget its members, tokens and plugins. Its data is not deleted.`,
		Example:           `  cellarer db detach chinook`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeDatabase,
		RunE: a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) error {
			record, err := store.FindDatabase(cmd.Context(), h.Catalog.DB, args[0])
			if err != nil {
				return err
			}
			if err := h.Databases.Detach(cmd.Context(), identity.Operator, record.Name); err != nil {
				return err
			}
			advise(cmd, "Detached %s. Its data is still at %s.", record.Name, store.Redact(record.Location))
			return nil
		}),
	}
}
