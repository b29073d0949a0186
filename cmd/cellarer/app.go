package main

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/adrg/xdg"
	"github.com/spf13/cobra"

	"cellarer/host"
	"cellarer/host/store"
	"cellarer/host/vault"
)

// app holds the options with which a command opens the host.
type app struct {
	options host.Options
}

func (a *app) addFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVar(&a.options.Home, "home", "", "the `folder` that holds Cellarer's state (default $CELLARER_HOME, else your data folder)")
	flags.StringVar(&a.options.CatalogURL, "catalog", "", "keep the catalog at this PostgreSQL `URL`, for several nodes (default $CELLARER_CATALOG)")
	cobra.CheckErr(root.MarkPersistentFlagDirname("home"))
}

func defaultHome() string { return filepath.Join(xdg.DataHome, "cellarer") }

// withHost opens the host for as long as run takes.
func (a *app) withHost(run func(cmd *cobra.Command, h *host.Host, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		options := a.options
		options.Home = cmp.Or(options.Home, os.Getenv("CELLARER_HOME"), defaultHome())
		options.CatalogURL = cmp.Or(options.CatalogURL, os.Getenv("CELLARER_CATALOG"))
		options.SecretKey = os.Getenv(vault.KeyVariable)
		options.Logger = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
		h, err := host.Open(cmd.Context(), options)
		if err != nil {
			return err
		}
		return errors.Join(run(cmd, h, args), h.Close())
	}
}

// databasesNamed returns args, or where they name none all the databases.
func databasesNamed(cmd *cobra.Command, h *host.Host, args []string) ([]string, error) {
	if len(args) > 0 {
		return args, nil
	}
	databases, err := store.Databases(cmd.Context(), h.Catalog.DB)
	names := make([]string, len(databases))
	for i, database := range databases {
		names[i] = database.Name
	}
	return names, err
}

// acrossDatabases joins what list finds in each of databasesNamed.
func acrossDatabases[T any](cmd *cobra.Command, h *host.Host, args []string, list func(context.Context, string) ([]T, error)) ([]T, error) {
	databases, err := databasesNamed(cmd, h, args)
	if err != nil {
		return nil, err
	}
	var all []T
	for _, database := range databases {
		items, err := list(cmd.Context(), database)
		if err != nil {
			return nil, err
		}
		all = append(all, items...)
	}
	return all, nil
}
