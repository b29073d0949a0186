package main

import (
	"context"
	_ "embed"
	"io"
	"path/filepath"
	"strings"
	"text/tabwriter"
	"text/template"

	"github.com/spf13/cobra"

	"cellarer/host"
	"cellarer/host/demo"
	"cellarer/host/identity"
	"cellarer/host/server"
	"cellarer/host/server/clients"
	"cellarer/host/store"
	"cellarer/host/web/signin"
)

//go:embed serve_welcome.tmpl
var welcomeText string

// welcome is what a starting server tells its operator.
type welcome struct {
	server.Visit

	// Command is how to run cellarer on this server's state from another terminal.
	Command string

	out  io.Writer
	host *host.Host
}

func newWelcome(cmd *cobra.Command, h *host.Host, url string) *welcome {
	w := &welcome{Visit: server.VisitAt(url), Command: "cellarer", out: cmd.OutOrStdout(), host: h}
	if h.Home != defaultHome() {
		w.Command += " --home " + clients.ShellWord(h.Home)
	}
	if file := cmd.Flag("settings").Value.String(); file != "" && file != filepath.Join(h.Home, settingsFile) {
		w.Command += " --settings " + clients.ShellWord(file)
	}
	if h.CatalogURL != "" {
		w.Command += ` --catalog "$CELLARER_CATALOG"` // the URL may hold a password
	}
	return w
}

func (w *welcome) endpoint(name, token string) clients.Endpoint {
	return clients.Endpoint{Name: name, URL: w.URL + "/" + name, Token: token}
}

// Callback is the address to register with the OpenID Connect provider, if there is one.
func (w *welcome) Callback() string {
	if w.host.OAuth.Provider == nil {
		return ""
	}
	return w.URL + signin.CallbackPath
}

// printDatabases lists all the databases, and says how to connect to those that the command named.
func (w *welcome) printDatabases(ctx context.Context, all []*store.Database, named []host.Adopted) error {
	var endpoints []clients.Endpoint
	for _, adopted := range named {
		endpoints = append(endpoints, w.endpoint(adopted.Name, adopted.Token))
	}
	link, err := w.firstLink(ctx)
	if err != nil {
		return err
	}
	return w.print("serve", struct {
		*welcome
		Databases []*store.Database
		Endpoints []clients.Endpoint
		Link      string
	}{w, all, endpoints, link})
}

// firstLink stands in for a default password, until Administrator has chosen one.
func (w *welcome) firstLink(ctx context.Context) (string, error) {
	account, err := w.host.Identity.Account(ctx, identity.Administrator)
	if err != nil || account.HasPassword || !w.Private() {
		return "", err
	}
	link, err := w.host.Identity.NewLink(ctx, identity.Operator, "", identity.Administrator)
	return link.URL(w.URL), err
}

type demoUser struct {
	host.DemoUser
	Link string
}

func (w *welcome) printDemo(ctx context.Context, members []host.DemoUser) error {
	users := make([]demoUser, len(members))
	for i, member := range members {
		link, err := w.host.Identity.NewEntryLink(ctx, identity.Operator, demo.Database, member.Name)
		if err != nil {
			return err
		}
		users[i] = demoUser{member, link.URL(w.URL) + "?next=/" + demo.Database}
	}
	first := w.endpoint(demo.Database, "")
	if len(users) > 0 {
		first.Token = users[0].Token
	}
	return w.print("demo", struct {
		*welcome
		Users []demoUser
		First clients.Endpoint
	}{w, users, first})
}

func (w *welcome) print(name string, data any) error {
	text, err := template.New("").Funcs(template.FuncMap{
		"lines": clients.Lines, "shellLines": clients.ShellLines,
		"indent": func(lines string) string { return "  " + strings.ReplaceAll(lines, "\n", "\n  ") },
		"source": func(location string) string { return tableCell(store.Redact(location)) },
	}).Parse(welcomeText)
	if err != nil {
		return err
	}
	columns := tabwriter.NewWriter(w.out, 0, 0, 2, ' ', 0)
	if err := text.ExecuteTemplate(columns, name, data); err != nil {
		return err
	}
	return columns.Flush()
}
