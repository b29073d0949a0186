package main

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"github.com/adrg/xdg"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"cellarer/host"
	"cellarer/host/store"
	"cellarer/host/telemetry"
)

// app holds the options with which a command opens the host.
type app struct {
	options      host.Options
	log          telemetry.LogOptions
	metricsToken string
	settings     settings
}

func (a *app) addFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVar(&a.options.Home, "home", "", "the `folder` that holds Cellarer's state (default $CELLARER_HOME, else your data folder)")
	flags.StringVar(&a.options.CatalogURL, "catalog", "", "keep the catalog at this PostgreSQL `URL`, for several nodes (default $CELLARER_CATALOG)")
	flags.StringVar(&a.log.Format, "log-format", "text", "the log's `format`: text or json")
	flags.StringVar(&a.log.Level, "log-level", "info", "the least `level` to log: debug, info, warn or error")
	markSettings(flags)
	flags.StringVar(&a.settings.file, "settings", "", "a TOML `file` of settings (default $CELLARER_SETTINGS, else "+settingsFile+" in the home folder)")
	cobra.CheckErr(root.MarkPersistentFlagDirname("home"))

	secrets := pflag.NewFlagSet("secrets", pflag.ContinueOnError)
	secrets.StringVar(&a.options.SecretKey, "secret-key", "", "")
	secrets.StringVar(&a.options.SignIn.Provider.ClientSecret, "oidc-client-secret", "", "")
	secrets.StringVar(&a.metricsToken, "metrics-token", "", "")
	secrets.StringSliceVar(&a.options.Traces.Headers, "otlp-header", nil, "")
	markSettings(secrets)
	a.settings.secrets = secrets
}

func defaultHome() string { return filepath.Join(xdg.DataHome, "cellarer") }

// settle completes the options from the settings, unless that has been done.
func (a *app) settle(cmd *cobra.Command) (err error) {
	if a.options.Logger != nil {
		return nil
	}
	if err := a.settings.apply(cmd, &a.options.Home); err != nil {
		return err
	}
	a.options.Home = cmp.Or(a.options.Home, defaultHome())
	a.log.Secrets = []string{a.options.SecretKey, a.options.SignIn.Provider.ClientSecret, a.metricsToken}
	a.options.Logger, err = telemetry.NewLogger(cmd.ErrOrStderr(), a.log)
	return err
}

// withHost opens the host for as long as run takes.
func (a *app) withHost(run func(cmd *cobra.Command, h *host.Host, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := a.settle(cmd); err != nil {
			return err
		}
		h, err := host.Open(cmd.Context(), a.options)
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
