package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"cellarer/host"
	"cellarer/host/identity"
	"cellarer/host/outbound"
	"cellarer/host/registry"
	"cellarer/host/vault"
)

func newPluginSecretCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "secret",
		Short:   "Keep the credentials that a plugin's requests carry",
		Long:    "A secret is stored encrypted, and put into requests by the host. The plugin never sees it, and no command prints it.",
		Example: "  cellarer plugin secret set billing api_key --db shop < key.txt",
	}
	cmd.AddCommand(newPluginSecretSetCommand(a), newPluginSecretListCommand(a), a.onPlugin(&cobra.Command{
		Use:     "remove PLUGIN NAME",
		Short:   "Remove a secret",
		Example: "  cellarer plugin secret remove billing api_key --db shop",
		Args:    cobra.ExactArgs(2),
	}, func(cmd *cobra.Command, h *host.Host, t registry.Target, args []string) error {
		return h.Registry.DeleteSecret(cmd.Context(), identity.Operator, t, args[0])
	}))
	return cmd
}

func newPluginSecretSetCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "set PLUGIN NAME",
		Short:   "Store a secret, read from standard input",
		Example: "  cellarer plugin secret set billing api_key --host billing.example.com < key.txt",
		Args:    cobra.ExactArgs(2),
	}
	hosts := cmd.Flags().StringSlice("host", nil, "the hosts that it may be sent to (default: all that the plugin names now)")
	return a.onPlugin(cmd, func(cmd *cobra.Command, h *host.Host, t registry.Target, args []string) error {
		value, err := readSecret(cmd)
		if err != nil {
			return err
		}
		bound, err := h.Registry.SetSecret(cmd.Context(), identity.Operator, t, outbound.Secret{Name: args[0], Value: value, Hosts: *hosts})
		if err == nil {
			advise(cmd, "%s is set for %s, and goes only to %s.", args[0], t.Where(), strings.Join(bound, ", "))
		}
		return err
	})
}

func readSecret(cmd *cobra.Command) (string, error) {
	if terminal, ok := terminalOf(cmd.InOrStdin()); ok {
		fmt.Fprint(cmd.ErrOrStderr(), "Secret: ")
		defer fmt.Fprintln(cmd.ErrOrStderr())
		value, err := term.ReadPassword(terminal)
		return string(value), err
	}
	value, err := io.ReadAll(io.LimitReader(cmd.InOrStdin(), 2*outbound.MaxSecretSize))
	return strings.TrimSpace(string(value)), err
}

func newPluginSecretListCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list PLUGIN",
		Short:   "List a plugin's secrets, without their values",
		Example: "  cellarer plugin secret list billing",
		Args:    cobra.ExactArgs(1),
	}
	addJSONFlag(cmd)
	return a.onPlugin(cmd, func(cmd *cobra.Command, h *host.Host, t registry.Target, _ []string) error {
		if err := h.Registry.Find(cmd.Context(), t); err != nil {
			return err
		}
		entries, err := h.Vault.List(cmd.Context())
		if err != nil {
			return err
		}
		entries = slices.DeleteFunc(entries, func(e vault.Entry) bool { return !e.Serves(t.Plugin, cmp.Or(t.Database, e.Database)) })
		return printList(cmd, entries, []string{"NAME", "DATABASE", "HOSTS"}, func(e vault.Entry) []string {
			return []string{e.Name, cmp.Or(e.Database, allDatabases), strings.Join(e.Hosts, ",")}
		})
	})
}
