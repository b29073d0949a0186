package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"cellarer/host"
	"cellarer/host/suggest"
	"cellarer/sdk/abi"
)

func newRootCommand() *cobra.Command {
	a := &app{}
	root := &cobra.Command{
		Use:   "cellarer",
		Short: "Give AI agents your data over MCP, with the rights of the people they work for",
		Long: `Cellarer serves SQLite and PostgreSQL databases to AI agents over MCP. An agent gets
exactly the rights of the person it works for, and every tool runs in a sandbox.

Commands work with or without a running server, which sees their effect on its next request.`,
		Example: `  cellarer demo
  cellarer serve chinook.sqlite`,
		Version:       host.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	a.addFlags(root)
	addGroup(root, "Serving:", newDemoCommand(a), newServeCommand(a), newStdioCommand(a), newCallCommand(a))
	addGroup(root, "Data:", newDBCommand(a), newImportCommand(a), newExportCommand(a), newHistoryCommand(a), newDocsCommand(a))
	addGroup(root, "Access:", newUserCommand(a), newTokenCommand(a), newGrantCommand(a), newRevokeCommand(a), newRightsCommand(a), newAuditCommand(a))
	addGroup(root, "Plugins:", newPluginCommand(a))
	root.SetFlagErrorFunc(withUsage)
	explainMisuse(root)
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

// explainMisuse makes wrong arguments an error that shows the right ones. Left
// to itself, cobra answers an unknown subcommand with help and success.
func explainMisuse(parent *cobra.Command) {
	for _, cmd := range parent.Commands() {
		if !cmd.Runnable() {
			cmd.Args = knownSubcommand
			cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		}
		if check := cmd.Args; check != nil {
			cmd.Args = func(cmd *cobra.Command, args []string) error { return withUsage(cmd, check(cmd, args)) }
		}
		explainMisuse(cmd)
	}
}

func knownSubcommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var names []string
	for _, sub := range cmd.Commands() {
		names = append(names, sub.Name())
	}
	unknown := abi.Errorf(abi.CodeInvalid, "no command `%s %s`", cmd.Name(), args[0]).WithHint("there are %s", strings.Join(names, ", "))
	return suggest.For(unknown, args[0], names)
}

func withUsage(cmd *cobra.Command, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w\nUsage: %s\nSee `%s --help` for examples", err, cmd.UseLine(), cmd.CommandPath())
}
