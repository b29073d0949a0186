package main

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"cellarer/host"
	"cellarer/host/pluginlog"
	"cellarer/host/registry"
)

const allDatabases = "(all)"

func newPluginListCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the installed plugins, or with --db those that one database has",
		Example: "  cellarer plugin list --db shop",
		Args:    cobra.NoArgs,
	}
	addJSONFlag(cmd)
	database := a.addPluginDatabaseFlag(cmd)
	cmd.RunE = a.withHost(func(cmd *cobra.Command, h *host.Host, _ []string) error {
		plugins, err := h.Registry.List(cmd.Context(), *database)
		if err != nil {
			return err
		}
		return printList(cmd, plugins, []string{"NAME", "VERSION", "DATABASE", "TOOLS", "STATUS"}, func(p registry.Plugin) []string {
			return []string{p.Plugin, p.Version, cmp.Or(p.Database, allDatabases), strconv.Itoa(len(p.Manifest.Tools)), describeStatus(p)}
		})
	})
	return cmd
}

func newPluginInspectCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "inspect PLUGIN|FILE|REFERENCE",
		Short:   "Show what a plugin offers and asks for, installed or not",
		Example: "  cellarer plugin inspect billing --db shop\n  cellarer plugin inspect billing.wasm --json",
		Args:    cobra.ExactArgs(1),
	}
	addJSONFlag(cmd)
	source := addPluginSourceFlags(cmd)
	return a.onPlugin(cmd, func(cmd *cobra.Command, h *host.Host, t registry.Target, _ []string) error {
		if strings.ContainsAny(t.Plugin, `./\`) { // no plugin's name has these
			return inspectPluginFile(cmd, h, source, t.Plugin)
		}
		plugin, err := h.Registry.Inspect(cmd.Context(), t)
		if err != nil {
			return err
		}
		if wantsJSON(cmd) {
			return printJSON(cmd.OutOrStdout(), plugin)
		}
		showPlugin(cmd.OutOrStdout(), plugin)
		return nil
	})
}

func inspectPluginFile(cmd *cobra.Command, h *host.Host, source *pluginSource, name string) error {
	file, err := source.read(cmd, name)
	if err != nil {
		return err
	}
	release, err := h.Registry.Examine(cmd.Context(), file)
	if err != nil {
		return err
	}
	if wantsJSON(cmd) {
		return printJSON(cmd.OutOrStdout(), release)
	}
	policy, err := h.Trust.Policy(cmd.Context())
	if err == nil {
		showRelease(cmd.OutOrStdout(), release, policy.Keys[release.Signer])
	}
	return err
}

func newPluginLogCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "log PLUGIN",
		Aliases: []string{"logs"},
		Short:   "Show what a plugin printed, and the stack traces of its crashes",
		Example: "  cellarer plugin log billing --follow",
		Args:    cobra.ExactArgs(1),
	}
	addJSONFlag(cmd)
	follow := cmd.Flags().BoolP("follow", "f", false, "go on showing new lines")
	cmd.MarkFlagsMutuallyExclusive("follow", "json")
	return a.onPlugin(cmd, func(cmd *cobra.Command, h *host.Host, t registry.Target, _ []string) error {
		if err := h.Registry.Find(cmd.Context(), t); err != nil {
			return err
		}
		query := pluginlog.Query{Plugin: t.Plugin, Database: t.Database}
		show := func(line pluginlog.Line) { fmt.Fprintln(cmd.OutOrStdout(), line) }
		if *follow {
			return h.PluginLog.Follow(cmd.Context(), query, show)
		}
		lines, err := h.PluginLog.Read(cmd.Context(), query)
		if err == nil && wantsJSON(cmd) {
			return printJSON(cmd.OutOrStdout(), lines)
		}
		for _, line := range lines {
			show(line)
		}
		return err
	})
}
