package main

import (
	"github.com/spf13/cobra"

	"cellarer/host"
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
	addGroup(root, "Data:", newDBCommand(a), newImportCommand(a), newExportCommand(a), newModelCommand(a), newHistoryCommand(a), newDocsCommand(a),
		newBackupCommand(a), newRestoreCommand(a), newMoveCommand(a))
	addGroup(root, "Access:", newUserCommand(a), newTokenCommand(a), newGrantCommand(a), newRevokeCommand(a), newRightsCommand(a), newAuditCommand(a))
	addGroup(root, "Plugins:", newPluginCommand(a))
	addGroup(root, "Operating:", newDoctorCommand(a), newVersionCommand())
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
