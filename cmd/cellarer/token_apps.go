package main

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"cellarer/host"
	"cellarer/host/identity"
	"cellarer/host/oauth"
)

func newTokenAppsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:               "apps [DB]",
		Short:             "List the apps that members have connected by signing in",
		Example:           `  cellarer token apps chinook`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeDatabase,
		RunE: a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) error {
			apps, err := acrossDatabases(cmd, h, args, h.Identity.ConnectionsTo)
			if err != nil {
				return err
			}
			return printList(cmd, apps, []string{"ID", "DATABASE", "USER", "APP", "AT", "SCOPES", "CONNECTED", "EXPIRES"}, func(c identity.Connection) []string {
				return []string{
					strconv.FormatInt(c.ID, 10), c.Database, c.User, c.ClientName, oauth.DestinationOf(c.RedirectURI).Name,
					c.Scopes.String(), c.CreatedAt.Format(time.DateOnly), c.ExpiresAt.Format(time.DateOnly),
				}
			})
		}),
	}
	addJSONFlag(cmd)
	return cmd
}

func newTokenDisconnectCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "disconnect DB USER [ID]",
		Short: "Disconnect one of a member's apps, or all of them",
		Example: `  cellarer token disconnect chinook jane 7
  cellarer token disconnect chinook jane`,
		Args:              cobra.RangeArgs(2, 3),
		ValidArgsFunction: a.completeMember,
		RunE: a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) error {
			member, err := h.Identity.Caller(cmd.Context(), args[0], args[1])
			if err != nil {
				return err
			}
			apps, err := h.Identity.Connections(cmd.Context(), member.User)
			if err != nil {
				return err
			}
			apps = slices.DeleteFunc(apps, func(c identity.Connection) bool {
				return c.Database != member.Database || len(args) == 3 && strconv.FormatInt(c.ID, 10) != args[2]
			})
			if len(apps) == 0 {
				return fmt.Errorf("%s has no such app in %s; `cellarer token apps` lists those that are connected", member.User, member.Database)
			}
			for _, app := range apps {
				if err := h.Identity.Disconnect(cmd.Context(), identity.Operator, member.User, app.ID); err != nil {
					return err
				}
				advise(cmd, "Disconnected %s.", app.ClientName)
			}
			return nil
		}),
	}
}
