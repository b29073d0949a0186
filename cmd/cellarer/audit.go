package main

import (
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"cellarer/host"
	"cellarer/host/audit"
	"cellarer/host/identity"
)

func newAuditCommand(a *app) *cobra.Command {
	var (
		query audit.Query
		since string
	)
	cmd := &cobra.Command{
		Use:   "audit [DB]",
		Short: "Show who called what, and every refusal and change of rights",
		Long: `Show the latest events of the audit log, oldest first. Equal events close in time are one line
with a count. The log holds no token, argument or result.`,
		Example: `  cellarer audit chinook --user jane --since 24h
  cellarer audit --kind refusal --json`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeDatabase,
		RunE: a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) (err error) {
			if len(args) > 0 {
				query.Database = args[0]
			}
			if query.Since, err = audit.ParseSince(since, h.Now()); err != nil {
				return err
			}
			events, err := h.Audit.Events(cmd.Context(), query)
			if err != nil {
				return err
			}
			if len(events) == 0 {
				defer advise(cmd, "No event matches.")
			} else if len(events) == query.Limit {
				defer advise(cmd, "These are the latest %d; --limit shows more.", query.Limit)
			}
			return printList(cmd, events, []string{"TIME", "KIND", "DATABASE", "USER", "CLIENT", "ADDRESS", "COUNT", "ACTION", "DETAIL"}, auditRow)
		}),
	}
	cmd.Flags().StringVar(&query.User, "user", "", "only what this `user` did")
	cmd.Flags().StringVar((*string)(&query.Kind), "kind", "", "only this `kind`: call, refusal or change")
	cmd.Flags().StringVar(&since, "since", "", "only from this `time` on: 90m, 24h, 7d, 2026-03-01 or 2026-03-01T08:00:00Z")
	cmd.Flags().IntVar(&query.Limit, "limit", 100, "at most this many lines; 0 is all")
	addJSONFlag(cmd)
	cmd.AddCommand(newAuditKeepCommand(a))
	return cmd
}

func auditRow(e audit.Event) []string {
	address := ""
	if e.Address.IsValid() {
		address = e.Address.String()
	}
	return []string{e.At.Format(time.RFC3339), string(e.Kind), e.Database, e.User, e.Client, address, strconv.FormatInt(e.Count, 10), e.Action, e.Detail}
}

func newAuditKeepCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:               "keep [DAYS]",
		Short:             "Show or set for how many days events are kept",
		Example:           `  cellarer audit keep 365`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) error {
			if len(args) == 0 {
				days, err := h.Audit.RetentionDays(cmd.Context())
				if err == nil {
					_, err = fmt.Fprintln(cmd.OutOrStdout(), days)
				}
				return err
			}
			days, err := strconv.Atoi(args[0])
			if err != nil {
				return withUsage(cmd, fmt.Errorf("`%s` is not a number of days", args[0]))
			}
			return h.Audit.SetRetentionDays(cmd.Context(), identity.Operator, days)
		}),
	}
}
