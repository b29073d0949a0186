package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"cellarer/host"
	"cellarer/host/server"
	"cellarer/sdk/abi"
)

// addAsFlag adds --as. It has no default, so that nobody gets every right by leaving it out.
func (a *app) addAsFlag(cmd *cobra.Command, user *string) {
	cmd.Flags().StringVar(user, "as", "", "the `user` whose rights apply; Administrator has all")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("as", a.completeMember))
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if *user == "" {
			return withUsage(cmd, errors.New("--as is missing; name a member, or Administrator"))
		}
		return nil
	}
}

func newCallCommand(a *app) *cobra.Command {
	var user string
	cmd := &cobra.Command{
		Use:   "call DB TOOL [JSON] --as USER",
		Short: "Call one tool and print its JSON result",
		Long: `Call one tool as an agent of that user would, and print its JSON result. With - for JSON,
the arguments are read from standard input. A failure prints {"error": ...} and exits with 1.`,
		Example: `  cellarer call chinook list_entity_types --as Administrator
  cellarer call chinook search_entities '{"type": "Invoice", "filter": "Total > 20"}' --as jane`,
		Args:              cobra.RangeArgs(2, 3),
		ValidArgsFunction: a.completeTool,
		RunE: a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) error {
			input, err := toolArguments(cmd, args[2:])
			if err != nil {
				return err
			}
			result, err := h.Server.Call(cmd.Context(), args[0], user, args[1], input)
			if failure, ok := errors.AsType[*abi.Error](err); ok {
				return errors.Join(err, printJSON(cmd.OutOrStdout(), server.Failure{Error: failure}))
			}
			if err != nil {
				return err
			}
			return printResult(cmd.OutOrStdout(), result)
		}),
	}
	a.addAsFlag(cmd, &user)
	return cmd
}

func toolArguments(cmd *cobra.Command, given []string) ([]byte, error) {
	switch {
	case len(given) == 0:
		return nil, nil
	case given[0] != "-":
		return []byte(given[0]), nil
	}
	input, err := io.ReadAll(io.LimitReader(cmd.InOrStdin(), server.MaxRequestBytes+1))
	if len(input) > server.MaxRequestBytes {
		return nil, fmt.Errorf("the arguments are larger than %d MiB; send them in parts", server.MaxRequestBytes>>20)
	}
	return input, err
}

// printResult indents for a person, and gives a program the bytes that an agent gets.
func printResult(w io.Writer, result []byte) error {
	if _, ok := terminalOf(w); ok {
		return printJSON(w, json.RawMessage(result))
	}
	_, err := fmt.Fprintf(w, "%s\n", result)
	return err
}

func newStdioCommand(a *app) *cobra.Command {
	var user string
	cmd := &cobra.Command{
		Use:   "stdio DB --as USER",
		Short: "Serve MCP over standard input and output",
		Long: `Serve one user's tools to the client that starts this command. It needs no running server and
no token. The user's rights are read anew for every call.`,
		Example:           `  claude mcp add chinook -- cellarer stdio chinook --as jane`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeDatabase,
		RunE: a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) error {
			return h.Server.ServeStdio(cmd.Context(), args[0], user, cmd.InOrStdin(), cmd.OutOrStdout())
		}),
	}
	a.addAsFlag(cmd, &user)
	return cmd
}
