package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cellarer/host/suggest"
	"cellarer/sdk/abi"
)

// explainMisuse makes wrong arguments an error that shows the right ones. Left
// to itself, cobra answers an unknown subcommand with help and success.
func explainMisuse(parent *cobra.Command) {
	for _, cmd := range parent.Commands() {
		switch check := cmd.Args; {
		case !cmd.Runnable():
			cmd.Args = func(cmd *cobra.Command, args []string) error { return withUsage(cmd, knownSubcommand(cmd, args)) }
			cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		case check != nil:
			cmd.Args = func(cmd *cobra.Command, args []string) error {
				return withUsage(cmd, explainCount(cmd, args, check(cmd, args)))
			}
		}
		explainMisuse(cmd)
	}
}

// explainCount rewords a refusal of too few or too many arguments, of which
// cobra gives only the numbers, by the names in the command's usage line.
func explainCount(cmd *cobra.Command, args []string, refusal error) error {
	if refusal == nil {
		return nil
	}
	names := strings.Fields(cmd.Use)[1:]
	if at := slices.IndexFunc(names, func(name string) bool { return strings.Contains(name, "--") }); at >= 0 {
		names = names[:at]
	}
	switch {
	case len(args) < len(names) && !strings.HasPrefix(names[len(args)], "["):
		return abi.Errorf(abi.CodeInvalid, "too few arguments").WithHint("give %s", strings.Join(names, " "))
	case len(args) <= len(names) || strings.Contains(cmd.Use, "..."):
		return refusal
	}
	// The surplus is not quoted: it may be a secret, or a URL with a password.
	surplus := abi.Errorf(abi.CodeInvalid, "too many arguments")
	if slices.Contains(args, "true") || slices.Contains(args, "false") {
		return surplus.WithHint("a switch takes its value after an equals sign, as in --flag=false")
	}
	return surplus.WithHint("put a value that has spaces in quotes")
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
