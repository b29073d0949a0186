package main

import (
	"errors"

	"github.com/spf13/cobra"

	"cellarer/host"
	"cellarer/host/database"
	"cellarer/host/identity"
	"cellarer/host/rights"
)

// withEditor opens the policy of the database that the first argument names, and passes on the other arguments.
func (a *app) withEditor(run func(cmd *cobra.Command, editor *database.Editor, args []string) error) func(*cobra.Command, []string) error {
	return a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) error {
		editor, err := h.Databases.Editor(cmd.Context(), h.Identity, identity.Operator, args[0])
		if err != nil {
			return err
		}
		return run(cmd, editor, args[1:])
	})
}

func newGrantCommand(a *app) *cobra.Command {
	var grant rights.Grant
	cmd := &cobra.Command{
		Use:   "grant DB TYPE --to WHO --can ACTIONS",
		Short: "Let someone read or change an entity type",
		Long: `Members see nothing until a grant says so, and grants add up, row by row. TYPE may be * for all
types. Granting an action again, for the same type, person and rule, replaces the earlier grant.`,
		Example: `  cellarer grant chinook Track --to signed_in --can read
  cellarer grant chinook Customer --to jane --can read,update --where 'SupportRepId = $user.employee' --hide Email`,
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: a.completeDatabase,
		RunE: a.withEditor(func(cmd *cobra.Command, editor *database.Editor, args []string) error {
			// A shell variable that is not set must not open every row.
			if grant.Type = args[0]; grant.Where == "" && cmd.Flags().Changed("where") {
				return errors.New("the row rule is empty; leave --where out to grant every entity")
			}
			if err := editor.Grant(cmd.Context(), grant); err != nil {
				return err
			}
			advise(cmd, "Granted %s.", grant)
			empty, err := editor.EmptyGroups(cmd.Context(), grant.To)
			warnOfGroups(cmd, empty)
			return err
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&grant.To, "to", "", "`who` gets it: a user, group:NAME, signed_in, public, or the rights group rights:NAME")
	flags.TextVar(&grant.Can, "can", rights.Actions(0), "the `actions`: read, create, update, delete")
	flags.StringVar(&grant.Where, "where", "", "a row `rule`, which may use $user.name and $user.ATTRIBUTE")
	flags.StringSliceVar(&grant.Hide, "hide", nil, "`properties` that do not exist under this grant")
	flags.StringSliceVar(&grant.Mask, "mask", nil, "`properties` that show as *** and cannot be filtered on")
	flags.StringSliceVar(&grant.ReadOnly, "read-only", nil, "`properties` that can be read but not set")
	cobra.CheckErr(cmd.MarkFlagRequired("to"))
	cobra.CheckErr(cmd.MarkFlagRequired("can"))
	return cmd
}

func warnOfGroups(cmd *cobra.Command, empty []identity.EmptyGroup) {
	for _, group := range empty {
		advise(cmd, "Warning: %s", group)
	}
}

func newRevokeCommand(a *app) *cobra.Command {
	var from string
	cmd := &cobra.Command{
		Use:               "revoke DB TYPE --from WHO",
		Short:             "Remove someone's grants on an entity type",
		Long:              "With * for TYPE, all their grants go. What they hold through a group or a share stays.",
		Example:           "  cellarer revoke chinook Customer --from jane\n  cellarer revoke chinook '*' --from group:sales",
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: a.completeDatabase,
		RunE: a.withEditor(func(cmd *cobra.Command, editor *database.Editor, args []string) error {
			left, err := editor.Revoke(cmd.Context(), args[0], from)
			if err != nil {
				return err
			}
			advise(cmd, "Revoked.")
			for _, grant := range left {
				advise(cmd, "This grant still applies: %s.", grant)
			}
			return nil
		}),
	}
	cmd.Flags().StringVar(&from, "from", "", "`who` loses them: a user, group:NAME, signed_in, public or rights:NAME")
	cobra.CheckErr(cmd.MarkFlagRequired("from"))
	return cmd
}
