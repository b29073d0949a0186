package main

import (
	"github.com/spf13/cobra"

	"cellarer/host"
	"cellarer/host/demo"
	"cellarer/host/store"
)

func newServeCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve [SOURCE...]",
		Short: "Serve the databases over MCP, and the web pages",
		Long: `Serve every attached database over MCP, each at /DB.

A SOURCE is a SQLite file or a postgres:// URL. One that is new is attached read-only under its own
name, and a token for it is printed once, in lines that are ready to paste into an AI tool.

Until Administrator has a password, each start prints a one-time link for choosing it.

Each flag can also be set in the environment, --public-url as CELLARER_PUBLIC_URL, or in the settings file.`,
		Example: `  cellarer serve chinook.sqlite
  cellarer serve sales.sqlite postgres://reader@localhost/stock
  cellarer serve --listen :8420 --public-url https://mcp.example.com --trusted-proxy 10.0.0.0/8
  cellarer serve --listen :443 --public-url https://mcp.example.com --acme
  cellarer serve --public-url https://mcp.example.com --oidc-issuer https://id.example.com --oidc-client-id cellarer`,
	}
	addSignInFlags(cmd, &a.options.SignIn)
	flags := addListenFlags(cmd, a)
	cmd.RunE = a.withHost(func(cmd *cobra.Command, h *host.Host, sources []string) error {
		return flags.serve(cmd, h, func(w *welcome) error {
			adopted, err := h.Adopt(cmd.Context(), sources)
			if err != nil {
				return err
			}
			all, err := store.Databases(cmd.Context(), h.Catalog.DB)
			if err != nil {
				return err
			}
			return w.printDatabases(cmd.Context(), all, adopted)
		})
	})
	return cmd
}

func newDemoCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Serve a sample company with several users",
		Long: `Make a sample company, as the database "` + demo.Database + `", and serve it. Its users have different rights, so
the same question gets each of them a different answer. Every run keeps the data and prints new tokens,
and links that open the web pages as each user.`,
		Example: `  cellarer demo
  cellarer call demo aggregate_entities '{"type": "customer", "measures": ["count(*)"]}' --as marek`,
		Args: cobra.NoArgs,
	}
	flags := addListenFlags(cmd, a)
	cmd.RunE = a.withHost(func(cmd *cobra.Command, h *host.Host, _ []string) error {
		return flags.serve(cmd, h, func(w *welcome) error {
			users, err := h.OpenDemo(cmd.Context())
			if err != nil {
				return err
			}
			return w.printDemo(cmd.Context(), users)
		})
	})
	return cmd
}
