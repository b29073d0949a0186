package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"cellarer/host"
	"cellarer/host/identity"
)

func newTokenCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "token",
		Short:   "Make, list, change and delete members' tokens, and disconnect their apps",
		Example: `  cellarer token create chinook jane`,
	}
	cmd.AddCommand(newTokenCreateCommand(a), newTokenListCommand(a), newTokenSetCommand(a), newTokenDeleteCommand(a),
		newTokenAppsCommand(a), newTokenDisconnectCommand(a))
	return cmd
}

// scopesFlag is the value of --scope. Given twice, it holds both lists.
type scopesFlag struct {
	identity.Scopes
	given bool
}

func (f *scopesFlag) Type() string { return "scopes" }

func (f *scopesFlag) Set(list string) error {
	scopes, err := identity.ParseScopes(list)
	if f.given {
		scopes |= f.Scopes
	}
	f.Scopes, f.given = scopes, true
	return err
}

func (f *scopesFlag) add(cmd *cobra.Command) {
	cmd.Flags().Var(f, "scope", `what the token may be used for: read, write and api, comma-separated, or "" for none`)
	every := identity.ScopeRead | identity.ScopeWrite | identity.ScopeAPI
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("scope", cobra.FixedCompletions(every.Names(), cobra.ShellCompDirectiveNoFileComp)))
}

func newTokenCreateCommand(a *app) *cobra.Command {
	scopes := scopesFlag{Scopes: identity.ScopeRead}
	cmd := &cobra.Command{
		Use:   "create DB USER",
		Short: "Make a member's token and print it",
		Long: `Make a member's token and print it, this once. It opens one database for 90 days. A member has
at most one there, so an earlier one stops working.`,
		Example: `  cellarer token create chinook jane
  export CELLARER_TOKEN=$(cellarer token create shop Administrator --scope read,write)`,
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: a.completeMember,
		RunE: a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) error {
			token, err := h.Identity.CreateToken(cmd.Context(), identity.Operator, args[0], args[1], scopes.Scopes)
			if err != nil {
				return err
			}
			if token.Replaced {
				advise(cmd, "The earlier token of %s has stopped working.", token.User)
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), token.Secret)
			return err
		}),
	}
	scopes.add(cmd)
	return cmd
}

func newTokenListCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:               "list [DB]",
		Short:             "List who has a token for a database, or for any",
		Example:           `  cellarer token list chinook`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeDatabase,
		RunE: a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) error {
			tokens, err := acrossDatabases(cmd, h, args, h.Identity.Tokens)
			if err != nil {
				return err
			}
			return printList(cmd, tokens, []string{"DATABASE", "USER", "SCOPES", "CREATED", "EXPIRES"}, func(t identity.Token) []string {
				expires := t.ExpiresAt.Format(time.DateOnly)
				if t.Expired {
					expires += " (expired)"
				}
				return []string{t.Database, t.User, t.Scopes.String(), t.CreatedAt.Format(time.DateOnly), expires}
			})
		}),
	}
	addJSONFlag(cmd)
	return cmd
}

func newTokenSetCommand(a *app) *cobra.Command {
	var scopes scopesFlag
	cmd := &cobra.Command{
		Use:               "set DB USER --scope SCOPES",
		Short:             "Change the scopes of a member's token",
		Example:           `  cellarer token set chinook jane --scope read,api`,
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: a.completeMember,
		RunE: a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) error {
			return h.Identity.SetTokenScopes(cmd.Context(), identity.Operator, args[0], args[1], scopes.Scopes)
		}),
	}
	scopes.add(cmd)
	cobra.CheckErr(cmd.MarkFlagRequired("scope"))
	return cmd
}

func newTokenDeleteCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:               "delete DB USER",
		Short:             "End a member's token",
		Example:           `  cellarer token delete chinook jane`,
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: a.completeMember,
		RunE: a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) error {
			return h.Identity.DeleteToken(cmd.Context(), identity.Operator, args[0], args[1])
		}),
	}
}
