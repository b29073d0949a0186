package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

func (a *app) addTransferUser(cmd *cobra.Command, user *string) {
	cmd.Flags().StringVar(user, "as", "", "the `user` whose rights apply (default Administrator, who has all)")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("as", a.completeMember))
}

func addChoiceFlag[T any](cmd *cobra.Command, into *T, name, usage string, choices map[string]T) {
	names := slices.Sorted(maps.Keys(choices))
	cmd.Flags().Func(name, usage+": "+strings.Join(names, ", "), func(given string) error {
		choice, ok := choices[strings.ToLower(given)]
		if !ok {
			return fmt.Errorf("use one of %s", strings.Join(names, ", "))
		}
		*into = choice
		return nil
	})
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)))
}

func addDelimiterFlag(cmd *cobra.Command, into *byte) {
	cmd.Flags().Func("delimiter", "the `character` between a text file's cells, or tab", func(given string) error {
		if given == "tab" || given == `\t` {
			given = "\t"
		}
		if len(given) != 1 || !strings.Contains(",;|:\t^~", given) {
			return errors.New("use one of , ; | : ^ ~ or tab")
		}
		*into = given[0]
		return nil
	})
}

// addPairsFlag takes one pair each time, as a column's name may hold commas.
func addPairsFlag(cmd *cobra.Command, into *map[string]string, name, usage string) {
	*into = map[string]string{}
	cmd.Flags().Func(name, usage, func(given string) error {
		at := strings.LastIndexByte(given, '=')
		if at < 0 {
			return errors.New("it needs a column's name, then =")
		}
		(*into)[given[:at]] = given[at+1:]
		return nil
	})
}
