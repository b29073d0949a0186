package main

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"cellarer/host"
	"cellarer/host/identity"
	"cellarer/host/registry"
	"cellarer/host/signing"
	"cellarer/sdk/abi"
)

func newPluginTrustCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "trust",
		Short:   "Say whose signatures count, and whether one is required",
		Example: "  cellarer plugin trust add platform team.pub\n  cellarer plugin trust require true",
	}
	list := &cobra.Command{
		Use: "list", Short: "List the trusted keys", Example: "  cellarer plugin trust list",
		Args: cobra.NoArgs, RunE: a.withHost(listTrustedKeys),
	}
	addJSONFlag(list)
	cmd.AddCommand(&cobra.Command{
		Use: "add NAME KEY", Short: "Trust a public key, or the one in a file", Example: "  cellarer plugin trust add platform team.pub",
		Args: cobra.ExactArgs(2), RunE: a.withHost(addTrustedKey),
	}, &cobra.Command{
		Use: "remove NAME", Short: "Stop trusting a key", Example: "  cellarer plugin trust remove platform",
		Args: cobra.ExactArgs(1), RunE: a.withHost(removeTrustedKey),
	}, &cobra.Command{
		Use: "require true|false", Short: "Install and serve only plugins that a trusted key has signed", Example: "  cellarer plugin trust require true",
		Args: cobra.ExactArgs(1), ValidArgs: []string{"true", "false"}, RunE: a.withHost(requireSignatures),
	}, list)
	return cmd
}

func addTrustedKey(cmd *cobra.Command, h *host.Host, args []string) error {
	text := args[1]
	if !strings.HasPrefix(text, signing.KeyPrefix) {
		content, err := os.ReadFile(text)
		if err != nil {
			return err
		}
		text = string(content)
	}
	key, err := signing.ParseKey(text)
	if err != nil {
		return err
	}
	return h.Trust.Add(cmd.Context(), identity.Operator, args[0], key)
}

func removeTrustedKey(cmd *cobra.Command, h *host.Host, args []string) error {
	if err := h.Trust.Remove(cmd.Context(), identity.Operator, args[0]); err != nil {
		return err
	}
	return reportUntrusted(cmd, h)
}

func requireSignatures(cmd *cobra.Command, h *host.Host, args []string) error {
	required, err := strconv.ParseBool(args[0])
	if err != nil {
		return abi.Errorf(abi.CodeInvalid, "`%s` is neither true nor false", args[0])
	}
	if err := h.Trust.Require(cmd.Context(), identity.Operator, required); err != nil {
		return err
	}
	return reportUntrusted(cmd, h)
}

func reportUntrusted(cmd *cobra.Command, h *host.Host) error {
	plugins, err := h.Registry.List(cmd.Context(), "")
	for _, plugin := range plugins {
		if plugin.Status == registry.StatusUntrusted {
			advise(cmd, "%s is not served for %s until a trusted key has signed it.", plugin.Plugin, plugin.Where())
		}
	}
	return err
}

func listTrustedKeys(cmd *cobra.Command, h *host.Host, _ []string) error {
	policy, err := h.Trust.Policy(cmd.Context())
	if err != nil {
		return err
	}
	type trusted struct {
		Name string      `json:"name"`
		Key  signing.Key `json:"key"`
	}
	keys := []trusted{}
	for key, name := range policy.Keys {
		keys = append(keys, trusted{name, key})
	}
	slices.SortFunc(keys, func(a, b trusted) int { return cmp.Compare(a.Name, b.Name) })
	advise(cmd, "Signatures are required: %t.", policy.Required)
	return printList(cmd, keys, []string{"NAME", "KEY"}, func(k trusted) []string { return []string{k.Name, string(k.Key)} })
}
