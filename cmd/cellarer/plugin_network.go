package main

import (
	"context"
	"net/netip"

	"github.com/spf13/cobra"

	"cellarer/host"
	"cellarer/host/audit"
	"cellarer/host/identity"
	"cellarer/host/outbound"
)

func newPluginNetworkCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "network",
		Short:   "Let plugins reach private addresses",
		Long:    "Private, loopback and link-local addresses are refused unless they are allowed here. A plugin still reaches only the hosts that its manifest names.",
		Example: "  cellarer plugin network allow 10.1.2.3",
	}
	list := &cobra.Command{
		Use:     "list",
		Short:   "List the allowed ranges",
		Example: "  cellarer plugin network list",
		Args:    cobra.NoArgs,
		RunE: a.withHost(func(cmd *cobra.Command, h *host.Host, _ []string) error {
			networks, err := h.Allowances.List(cmd.Context())
			if err != nil {
				return err
			}
			return printList(cmd, networks, []string{"RANGE"}, func(network netip.Prefix) []string { return []string{network.String()} })
		}),
	}
	addJSONFlag(list)
	cmd.AddCommand(
		newAllowanceCommand(a, "allow", "Allow an address or a CIDR range", (*outbound.Allowances).Allow),
		newAllowanceCommand(a, "remove", "Refuse an address or a CIDR range again", (*outbound.Allowances).Remove),
		list,
	)
	return cmd
}

func newAllowanceCommand(a *app, verb, short string, change func(*outbound.Allowances, context.Context, audit.Actor, netip.Prefix) error) *cobra.Command {
	return &cobra.Command{
		Use:     verb + " ADDRESS",
		Short:   short,
		Example: "  cellarer plugin network " + verb + " 10.1.2.0/24",
		Args:    cobra.ExactArgs(1),
		RunE: a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) error {
			networks, err := identity.ParseNetworks(args)
			if err != nil {
				return err
			}
			return change(h.Allowances, cmd.Context(), identity.Operator, networks[0])
		}),
	}
}
