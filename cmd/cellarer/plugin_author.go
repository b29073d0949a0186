package main

import (
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"cellarer/host"
	"cellarer/host/authoring"
	"cellarer/host/authoring/stage"
)

func pluginAuthorCommands(a *app) []*cobra.Command {
	return []*cobra.Command{newPluginNewCommand(), newPluginBuildCommand(a), newPluginTestCommand(), newPluginDevCommand(a), newPluginStageCommand()}
}

// withProject opens the plugin that the argument names, or else the current folder's.
func withProject(run func(*cobra.Command, *authoring.Project) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		project, err := authoring.Open(append(args, ".")[0])
		if err != nil {
			return err
		}
		return run(cmd, project)
	}
}

func (a *app) withProjectAndHost(run func(*cobra.Command, *authoring.Project, *host.Host) error) func(*cobra.Command, []string) error {
	return withProject(func(cmd *cobra.Command, project *authoring.Project) error {
		return a.withHost(func(cmd *cobra.Command, h *host.Host, _ []string) error { return run(cmd, project, h) })(cmd, nil)
	})
}

func newPluginNewCommand() *cobra.Command {
	var language string
	cmd := &cobra.Command{
		Use:   "new DIR [--lang go|js]",
		Short: "Start a plugin, with one tool and its test",
		Long:  `Start a plugin in a new folder, and name it after that. JavaScript needs no toolchain; Go needs the go command, but nothing to download.`,
		Example: `  cellarer plugin new billing --lang js
  cellarer plugin new billing --lang go`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			project, err := authoring.Create(args[0], language)
			if err != nil {
				return err
			}
			install := "cellarer plugin install " + project.File + " --db DB"
			if project.Go {
				install = "cellarer plugin build " + project.Dir + " && " + install
			}
			advise(cmd, `Started a plugin in %[1]s. Next:
  cellarer plugin test %[1]s
  cellarer plugin dev %[1]s --db DB
  %[2]s`, project.Dir, install)
			return nil
		},
	}
	cmd.Flags().StringVar(&language, "lang", "go", "the `language`: go or js")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("lang", cobra.FixedCompletions([]string{"go", "js"}, cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

func newPluginBuildCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "build [DIR]",
		Short: "Compile and check a plugin, and print the file to install",
		Long: `Compile a Go plugin into a .wasm file named after its folder, and check it as an install would.
A .js or .wasm file, or a folder with one, is only checked.`,
		Example: `  cellarer plugin install "$(cellarer plugin build billing)" --db chinook`,
		Args:    cobra.MaximumNArgs(1),
		RunE: a.withProjectAndHost(func(cmd *cobra.Command, project *authoring.Project, h *host.Host) error {
			release, err := project.Build(cmd.Context(), h.Registry)
			if err != nil {
				return err
			}
			advise(cmd, "Built %s", authoring.Summary(release.Manifest))
			_, err = fmt.Fprintln(cmd.OutOrStdout(), project.File)
			return err
		}),
	}
}

func newPluginTestCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "test [DIR]",
		Short: "Run a plugin's tests against a temporary server",
		Long: `Run the folder's *.test.json files and Go tests. Each gets a server and a database of its own:
none of yours is touched, and no request leaves the machine.`,
		Example: `  cellarer plugin test billing`,
		Args:    cobra.MaximumNArgs(1),
		RunE: withProject(func(cmd *cobra.Command, project *authoring.Project) error {
			program, err := os.Executable()
			if err != nil {
				return err
			}
			return project.Test(cmd.Context(), program, cmd.OutOrStdout())
		}),
	}
}

func newPluginDevCommand(a *app) *cobra.Command {
	var dev authoring.Dev
	var yes bool
	var settings []string
	cmd := &cobra.Command{
		Use:   "dev [DIR] --db DB",
		Short: "Install a plugin again whenever it is saved, and show its log",
		Long: `Build a plugin and install it for one database, and again whenever a file of it is saved, until
you press Ctrl-C. A running server offers each version at once. A version that fails leaves the
last good one running, and that one stays installed afterwards.`,
		Example: `  cellarer plugin dev billing --db chinook`,
		Args:    cobra.MaximumNArgs(1),
		RunE: a.withProjectAndHost(func(cmd *cobra.Command, project *authoring.Project, h *host.Host) (err error) {
			if dev.Install.Settings, err = parsePluginSettings(settings); err != nil {
				return err
			}
			dev.Project, dev.Host, dev.Log, dev.Status = project, h, cmd.OutOrStdout(), cmd.ErrOrStderr()
			dev.Install.Approve = approver(cmd, yes)
			ticker := time.NewTicker(200 * time.Millisecond)
			defer ticker.Stop()
			return dev.Run(cmd.Context(), ticker.C)
		}),
	}
	flags := cmd.Flags()
	a.addDatabaseFlag(cmd, &dev.Install.Database, "the `database` to install it for")
	flags.BoolVarP(&yes, "yes", "y", false, "approve what it asks for without asking")
	flags.BoolVar(&dev.Install.Replace, "replace", false, "let it take the place of built-in tools")
	flags.StringArrayVar(&settings, "set", nil, "a setting, as KEY=VALUE (repeatable)")
	cobra.CheckErr(cmd.MarkFlagRequired("db"))
	return cmd
}

func newPluginStageCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "stage [DIR]",
		Short:   "Be the server of a Go test that uses sdk/plugintest",
		Example: `  echo '{} {"tool": "billing_count"}' | cellarer plugin stage billing`,
		Hidden:  true,
		Args:    cobra.MaximumNArgs(1),
		RunE: withProject(func(cmd *cobra.Command, project *authoring.Project) error {
			plugin, err := project.Compile(cmd.Context())
			if err != nil {
				return err
			}
			return stage.Serve(cmd.Context(), project.Dir, plugin, cmd.InOrStdin(), cmd.OutOrStdout())
		}),
	}
}
