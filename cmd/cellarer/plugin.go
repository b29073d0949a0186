package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cellarer/host"
	"cellarer/host/audit"
	"cellarer/host/identity"
	"cellarer/host/registry"
	"cellarer/sdk/abi"
)

func newPluginCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "plugin",
		Short:   "Write, install and manage plugins",
		Long:    "A plugin adds tools, resources and prompts. Without --db, a command holds for all databases. A running server follows each change on its next request.",
		Example: "  cellarer plugin install billing.js --db shop\n  cellarer plugin list",
	}
	cmd.AddCommand(pluginAuthorCommands(a)...)
	cmd.AddCommand(
		newPluginInstallCommand(a), newPluginListCommand(a), newPluginInspectCommand(a), newPluginSetCommand(a),
		newPluginSwitchCommand(a, "enable", "Serve a plugin, or some of its tools, again", (*registry.Registry).Enable),
		newPluginSwitchCommand(a, "disable", "Stop serving a plugin, or some of its tools", (*registry.Registry).Disable),
		newPluginRollbackCommand(a), newPluginRemoveCommand(a), newPluginLogCommand(a),
		newPluginSecretCommand(a), newPluginNetworkCommand(a),
		newPluginKeygenCommand(), newPluginSignCommand(), newPluginTrustCommand(a), newPluginPushCommand(a),
	)
	return cmd
}

// onPlugin makes cmd one whose first argument is a plugin, in the database of
// its --db flag. run gets the other arguments.
func (a *app) onPlugin(cmd *cobra.Command, run func(cmd *cobra.Command, h *host.Host, t registry.Target, args []string) error) *cobra.Command {
	database := a.addPluginDatabaseFlag(cmd)
	cmd.ValidArgsFunction = a.completePlugin
	cmd.RunE = a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) error {
		return run(cmd, h, registry.Target{Plugin: args[0], Database: *database}, args[1:])
	})
	return cmd
}

func (a *app) completePlugin(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return a.completeWith(cmd, func(h *host.Host) (names []string, err error) {
		plugins, err := h.Registry.List(cmd.Context(), "")
		for _, plugin := range plugins {
			names = append(names, plugin.Plugin)
		}
		return slices.Compact(names), err
	})
}

func (a *app) addPluginDatabaseFlag(cmd *cobra.Command) *string {
	database := new(string)
	a.addDatabaseFlag(cmd, database, "the database (default: all)")
	return database
}

type pluginSwitch func(*registry.Registry, context.Context, audit.Actor, registry.Target, ...string) error

func newPluginSwitchCommand(a *app, verb, short string, turn pluginSwitch) *cobra.Command {
	return a.onPlugin(&cobra.Command{
		Use:     verb + " PLUGIN [TOOL...]",
		Short:   short,
		Example: "  cellarer plugin " + verb + " billing --db shop\n  cellarer plugin " + verb + " builtin delete_entities",
		Args:    cobra.MinimumNArgs(1),
	}, func(cmd *cobra.Command, h *host.Host, t registry.Target, tools []string) error {
		if err := turn(h.Registry, cmd.Context(), identity.Operator, t, tools...); err != nil {
			return err
		}
		advise(cmd, "%s: %sd for %s.", strings.Join(append([]string{t.Plugin}, tools...), " "), verb, t.Where())
		return nil
	})
}

func newPluginSetCommand(a *app) *cobra.Command {
	return a.onPlugin(&cobra.Command{
		Use:     "set PLUGIN KEY=VALUE...",
		Short:   "Give a plugin's settings their values",
		Long:    "A database's own value outweighs the one for all databases. An empty value clears it. The plugin can read its settings: keep credentials in secrets.",
		Example: "  cellarer plugin set billing currency=EUR --db shop",
		Args:    cobra.MinimumNArgs(2),
	}, func(cmd *cobra.Command, h *host.Host, t registry.Target, pairs []string) error {
		settings, err := parsePluginSettings(pairs)
		if err != nil {
			return err
		}
		return h.Registry.Set(cmd.Context(), identity.Operator, t, settings)
	})
}

func parsePluginSettings(pairs []string) (map[string]string, error) {
	settings := map[string]string{}
	for _, pair := range pairs {
		name, value, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, abi.Errorf(abi.CodeInvalid, "`%s` is not a setting", pair).WithHint("write it as KEY=VALUE")
		}
		settings[name] = value
	}
	return settings, nil
}

func newPluginRollbackCommand(a *app) *cobra.Command {
	return a.onPlugin(&cobra.Command{
		Use:     "rollback PLUGIN",
		Short:   "Go back to a plugin's previous version",
		Long:    "Calls in flight end on the version that they began with. Repeat it to go further back.",
		Example: "  cellarer plugin rollback billing",
		Args:    cobra.ExactArgs(1),
	}, func(cmd *cobra.Command, h *host.Host, t registry.Target, _ []string) error {
		back, err := h.Registry.Rollback(cmd.Context(), identity.Operator, t)
		if err == nil {
			advise(cmd, "%s is back at %s.", t.Plugin, back.Manifest.Version)
		}
		return err
	})
}

func newPluginRemoveCommand(a *app) *cobra.Command {
	return a.onPlugin(&cobra.Command{
		Use:     "remove PLUGIN",
		Short:   "Remove a plugin with its settings, secrets and stored values",
		Example: "  cellarer plugin remove billing --db shop",
		Args:    cobra.ExactArgs(1),
	}, func(cmd *cobra.Command, h *host.Host, t registry.Target, _ []string) error {
		remaining, err := h.Registry.Remove(cmd.Context(), identity.Operator, t)
		for _, other := range remaining {
			advise(cmd, "%s is still installed for %s.", t.Plugin, other.Where())
		}
		return err
	})
}
