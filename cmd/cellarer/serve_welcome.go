package main

import (
	_ "embed"
	"io"
	"regexp"
	"strings"
	"text/tabwriter"
	"text/template"

	"github.com/spf13/cobra"

	"cellarer/host"
	"cellarer/host/demo"
	"cellarer/host/store"
)

//go:embed serve_welcome.tmpl
var welcomeText string

// welcome is what a starting server tells its operator.
type welcome struct {
	out io.Writer
	url string
	// command is how to run cellarer on this server's state from another terminal.
	command string
}

// connection is what an AI tool needs in order to reach one database.
type connection struct {
	Name, URL, Token, Command string
}

// Variable names the environment variable for tools that read a token from one.
func (c connection) Variable() string {
	return "CELLARER_TOKEN_" + strings.ToUpper(strings.NewReplacer("-", "_", ".", "_").Replace(c.Name))
}

func newWelcome(cmd *cobra.Command, h *host.Host, url string) *welcome {
	w := &welcome{out: cmd.OutOrStdout(), url: url, command: "cellarer"}
	if h.Home != defaultHome() {
		w.command += " --home " + shellWord(h.Home)
	}
	if h.CatalogURL != "" {
		w.command += ` --catalog "$CELLARER_CATALOG"` // the URL may hold a password
	}
	return w
}

func (w *welcome) connection(name, token string) connection {
	return connection{Name: name, URL: w.url + "/" + name, Token: token, Command: w.command}
}

// printDatabases lists all the databases, and says how to connect to those that the command named.
func (w *welcome) printDatabases(all []*store.Database, named []host.Adopted) error {
	var connections []connection
	for _, adopted := range named {
		connections = append(connections, w.connection(adopted.Name, adopted.Token))
	}
	return w.print("serve", struct {
		URL, Command string
		Databases    []*store.Database
		Connections  []connection
	}{w.url, w.command, all, connections})
}

func (w *welcome) printDemo(users []host.DemoUser) error {
	first := w.connection(demo.Database, "")
	if len(users) > 0 {
		first.Token = users[0].Token
	}
	return w.print("demo", struct {
		Users []host.DemoUser
		First connection
	}{users, first})
}

func (w *welcome) print(name string, data any) error {
	text, err := template.New("").Funcs(template.FuncMap{"word": shellWord, "source": func(location string) string {
		return tableCell(store.Redact(location))
	}}).Parse(welcomeText)
	if err != nil {
		return err
	}
	columns := tabwriter.NewWriter(w.out, 0, 0, 2, ' ', 0)
	if err := text.ExecuteTemplate(columns, name, data); err != nil {
		return err
	}
	return columns.Flush()
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// shellWord quotes text so that a shell takes it as one word.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
