package main

import (
	"github.com/spf13/cobra"

	"cellarer/host"
	"cellarer/host/identity"
)

// completeWith offers what list finds in the host, and nothing if that fails.
func (a *app) completeWith(cmd *cobra.Command, list func(*host.Host) ([]string, error)) ([]string, cobra.ShellCompDirective) {
	var names []string
	err := a.withHost(func(_ *cobra.Command, h *host.Host, _ []string) (err error) {
		names, err = list(h)
		return err
	})(cmd, nil)
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// completeDatabase completes the first argument as a database, and leaves the others to the shell.
func (a *app) completeDatabase(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return a.completeWith(cmd, func(h *host.Host) ([]string, error) { return databasesNamed(cmd, h, nil) })
}

// completeMember completes a database, and after it one of its members.
func (a *app) completeMember(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return a.completeDatabase(cmd, args, typed)
	}
	return a.completeWith(cmd, func(h *host.Host) ([]string, error) {
		members, err := h.Identity.Members(cmd.Context(), args[0])
		names := []string{identity.Administrator}
		for _, member := range members {
			names = append(names, member.Name)
		}
		return names, err
	})
}

// completeTool completes a database, and after it one of its tools.
func (a *app) completeTool(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) != 1 {
		return a.completeDatabase(cmd, args, typed)
	}
	return a.completeWith(cmd, func(h *host.Host) (names []string, err error) {
		view, err := h.View(cmd.Context(), args[0], identity.Administrator)
		if err != nil {
			return nil, err
		}
		for _, tool := range view.Tools {
			names = append(names, tool.Name)
		}
		return names, nil
	})
}

// completeGroup offers the groups of the database that the first argument names.
func (a *app) completeGroup(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	return a.completeWith(cmd, func(h *host.Host) ([]string, error) {
		return acrossDatabases(cmd, h, args[:min(1, len(args))], h.Identity.Groups)
	})
}

// addDatabaseFlag adds --db, which completes as a database whatever the arguments are.
func (a *app) addDatabaseFlag(cmd *cobra.Command, database *string, usage string) {
	cmd.Flags().StringVar(database, "db", "", usage)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("db", func(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return a.completeDatabase(cmd, nil, typed)
	}))
}
