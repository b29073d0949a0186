package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"cellarer/host/signing"
)

func newPluginKeygenCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "keygen FILE",
		Short:   "Make an Ed25519 key to sign plugins with",
		Long:    "It writes the private key to FILE, and prints the public key for `cellarer plugin trust add`.",
		Example: "  cellarer plugin keygen team.key > team.pub",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			private, public, err := signing.GenerateKey()
			if err != nil {
				return err
			}
			file, err := os.OpenFile(args[0], os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
			if err != nil {
				return fmt.Errorf("%w; a key is written only to a new file", err)
			}
			_, err = file.Write(private)
			if err = errors.Join(err, file.Close()); err == nil {
				fmt.Fprintln(cmd.OutOrStdout(), public)
			}
			return err
		},
	}
}

func newPluginSignCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "sign FILE --key KEY",
		Short:   "Sign a plugin's file",
		Long:    "The signature goes into the file, in place of any that it had.",
		Example: "  cellarer plugin sign billing.wasm --key team.key",
		Args:    cobra.ExactArgs(1),
	}
	source := addPluginSourceFlags(cmd)
	keyFile := cmd.Flags().String("key", "", "the private key, in PEM")
	output := cmd.Flags().StringP("output", "o", "", "where to write the signed plugin (default: FILE)")
	cobra.CheckErr(cmd.MarkFlagRequired("key"))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		text, err := os.ReadFile(*keyFile)
		if err != nil {
			return err
		}
		key, err := signing.ParsePrivateKey(text)
		if err != nil {
			return err
		}
		file, err := source.read(cmd, args[0])
		if err != nil {
			return err
		}
		return os.WriteFile(cmp.Or(*output, file.Name), signing.Sign(file.Content, key), 0o644) //nolint:gosec // a plugin is no secret
	}
	return cmd
}
