package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"cellarer/host/database"
)

func newRightsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "rights",
		Short:   "List who may do what; manage rights groups, credentials and inheritance",
		Example: "  cellarer rights list chinook\n  cellarer rights assign chinook sales group:europe",
	}
	cmd.AddCommand(
		newRightsListCommand(a),
		newRightsAssignCommand(a),
		newSwitchCommand(a, (*database.Editor).Reveal, &cobra.Command{
			Use:     "reveal DB TYPE PROPERTY",
			Short:   "Stop masking a property that is only named like a credential",
			Example: "  cellarer rights reveal shop coupon token",
		}),
		newSwitchCommand(a, (*database.Editor).Inherit, &cobra.Command{
			Use:     "inherit DB TYPE PROPERTY",
			Short:   "Let entities inherit the shares of the parent that a property refers to",
			Example: "  cellarer rights inherit chinook InvoiceLine InvoiceId",
		}),
	)
	return cmd
}

// newSwitchCommand completes a command that turns something on, or with --remove off.
func newSwitchCommand(a *app, set func(e *database.Editor, ctx context.Context, first, second string, on bool) error, cmd *cobra.Command) *cobra.Command {
	remove := cmd.Flags().Bool("remove", false, "take it back")
	cmd.Args, cmd.ValidArgsFunction = cobra.ExactArgs(3), a.completeDatabase
	cmd.RunE = a.withEditor(func(cmd *cobra.Command, editor *database.Editor, args []string) error {
		return set(editor, cmd.Context(), args[0], args[1], !*remove)
	})
	return cmd
}

func newRightsAssignCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "assign DB RIGHTS_GROUP WHO",
		Short:   "Give all the grants of a rights group to a user or a group",
		Example: "  cellarer grant chinook Invoice --to rights:sales --can read\n  cellarer rights assign chinook sales jane",
	}
	return newSwitchCommand(a, func(editor *database.Editor, ctx context.Context, group, who string, given bool) error {
		if err := editor.Assign(ctx, group, who, given); err != nil || !given {
			return err
		}
		empty, err := editor.EmptyGroups(ctx, who)
		warnOfGroups(cmd, empty)
		return err
	}, cmd)
}

func newRightsListCommand(a *app) *cobra.Command {
	var user string
	cmd := &cobra.Command{
		Use:               "list DB",
		Short:             "List the grants of a database",
		Example:           "  cellarer rights list chinook\n  cellarer rights list chinook --user jane --json",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeDatabase,
		RunE: a.withEditor(func(cmd *cobra.Command, editor *database.Editor, _ []string) error {
			grants, err := editor.List(cmd.Context(), user)
			if err != nil {
				return err
			}
			for _, note := range editor.Notes() {
				advise(cmd, "%s", note)
			}
			return printList(cmd, grants, []string{"TYPE", "TO", "CAN", "WHERE", "HIDE", "MASK", "READ-ONLY", "PROBLEM"}, func(g database.ListedGrant) []string {
				to := g.To
				if g.Holders != nil {
					to += " (" + strings.Join(g.Holders, ", ") + ")"
				}
				return []string{g.Type, to, g.Can.String(), g.Where, strings.Join(g.Hide, ","), strings.Join(g.Mask, ","), strings.Join(g.ReadOnly, ","), g.Problem}
			})
		}),
	}
	cmd.Flags().StringVar(&user, "user", "", "list only what this `member` holds, by name or through groups")
	addJSONFlag(cmd)
	return cmd
}

func newHistoryCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:               "history DB TYPE on|off",
		Short:             "Say whether changes to an entity type are recorded",
		Long:              "History is on until it is turned off. A change that touches a type without history cannot be undone.",
		Example:           "  cellarer history shop page_view off",
		Args:              cobra.MatchAll(cobra.ExactArgs(3), func(_ *cobra.Command, args []string) error { return onOrOff(args[2]) }),
		ValidArgsFunction: a.completeDatabase,
		RunE: a.withEditor(func(cmd *cobra.Command, editor *database.Editor, args []string) error {
			return editor.KeepHistory(cmd.Context(), args[0], args[1] == "on")
		}),
	}
}

func onOrOff(word string) error {
	if word != "on" && word != "off" {
		return fmt.Errorf("expected on or off, not %q", word)
	}
	return nil
}
