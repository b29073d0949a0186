package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"cellarer/host"
	"cellarer/host/identity"
)

func newUserLinkCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "link [DB] USER",
		Short: "Print a one-time link by which a member chooses a password",
		Long: `Print a one-time link by which a member chooses a password, for the first time or in place of a
forgotten one. It works for three days, and an earlier link stops working. Only Administrator's needs no DB.`,
		Example: `  cellarer user link chinook jane
  cellarer user link Administrator`,
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: a.completeMember,
		RunE: a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) error {
			if len(args) == 2 {
				return printLink(cmd, h, args[0], args[1])
			}
			if !strings.EqualFold(args[0], identity.Administrator) {
				return withUsage(cmd, errors.New("give a database and one of its members, or Administrator alone"))
			}
			return printLink(cmd, h, "", identity.Administrator)
		}),
	}
}

// printLink takes the server's address from its last start.
func printLink(cmd *cobra.Command, h *host.Host, database, user string) error {
	url, err := h.Server.URL(cmd.Context())
	if err != nil {
		return err
	}
	link, err := h.Identity.NewLink(cmd.Context(), identity.Operator, database, user)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), link.URL(url))
	return err
}
