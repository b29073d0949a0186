package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/registry"
	"cellarer/sdk/abi"
)

var update = flag.Bool("update", false, "rewrite the reference pages in docs")

const rewrite = "go test ./cmd/cellarer -run Reference -update"

func checkPage(t *testing.T, name, want string) {
	t.Helper()
	path := filepath.Join("..", "..", "docs", name)
	want += fmt.Sprintf("\n<!-- Generated from the code by `%s`. -->\n", rewrite)
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	have, err := os.ReadFile(path)
	if diff := cmp.Diff(want, string(have)); err != nil || diff != "" {
		t.Errorf("docs/%s is out of date (%v); run `%s`\n%s", name, err, rewrite, diff)
	}
}

// prose keeps Markdown from reading plain text as markup, except in `code`.
func prose(text string) string {
	parts := strings.Split(text, "`")
	for i := 0; i < len(parts); i += 2 {
		parts[i] = strings.NewReplacer("*", `\*`, "<", `\<`).Replace(parts[i])
	}
	return strings.Join(parts, "`")
}

func tableRow(cells ...string) string {
	for i, cell := range cells {
		cells[i] = strings.NewReplacer("|", `\|`, "\n", " ").Replace(prose(cell))
	}
	return "| " + strings.Join(cells, " | ") + " |\n"
}

func TestCommandReference(t *testing.T) {
	t.Parallel()
	root := newRootCommand()
	page := "# Commands\n\n" + root.Long + `
Results go to standard output, advice and errors to standard error, and a failure exits with 1.
` + "`cellarer completion --help` says how to set up a shell's completion. Every command takes these options:\n" + flagTable(root.PersistentFlags())
	for _, group := range root.Groups() {
		page += "\n## " + strings.TrimSuffix(group.Title, ":") + "\n"
		for _, cmd := range root.Commands() {
			if cmd.GroupID == group.ID {
				page += commandSections(t, cmd)
			}
		}
	}
	checkPage(t, "commands.md", page)
}

func commandSections(t *testing.T, cmd *cobra.Command) string {
	t.Helper()
	if cmd.Short == "" || cmd.Example == "" {
		t.Errorf("`%s` lacks a summary or an example", cmd.CommandPath())
	}
	if cmd.Name() == "list" && cmd.Flags().Lookup("json") == nil {
		t.Errorf("`%s` lacks --json", cmd.CommandPath())
	}
	section := fmt.Sprintf("\n### %s\n\n`%s %s`\n", cmd.CommandPath(), cmd.Parent().CommandPath(), cmd.Use)
	text := cmd.Long
	if text == "" {
		text = cmd.Short + "."
	}
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		if strings.HasPrefix(paragraph, "  ") || strings.Contains(paragraph, "\n  ") {
			section += "\n```text\n" + paragraph + "\n```\n"
		} else {
			section += "\n" + prose(paragraph) + "\n"
		}
	}
	section += flagTable(cmd.LocalFlags())
	section += "\n```sh" + strings.ReplaceAll("\n"+cmd.Example, "\n  ", "\n") + "\n```\n"
	for _, sub := range cmd.Commands() {
		if !sub.Hidden {
			section += commandSections(t, sub)
		}
	}
	return section
}

func flagTable(flags *pflag.FlagSet) string {
	var rows string
	flags.VisitAll(func(f *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(f)
		if !slices.Contains([]string{"", "false", "[]", "0", "0s"}, f.DefValue) {
			usage += " (default `" + f.DefValue + "`)"
		}
		if !f.Hidden {
			rows += tableRow("`"+strings.TrimSpace("--"+f.Name+" "+strings.ToUpper(value))+"`", usage)
		}
	})
	if rows == "" {
		return ""
	}
	return "\n| Option | Meaning |\n| --- | --- |\n" + rows
}

const toolsIntroduction = `# Tools

These are the built-in tools, as an agent is shown them. A caller is listed only those that they may
use: see [access](access.md). A result is one JSON object. A failure is a tool error that holds
` + "`{\"error\": {\"code\", \"message\", \"hint\"}}`" + `, and an unknown argument is one.
`

func TestToolReference(t *testing.T) {
	t.Parallel()
	h := hosttest.New(t)
	h.Create("db")
	view, err := h.View(t.Context(), "db", identity.Administrator)
	h.Check(err)
	page := toolsIntroduction
	for _, tool := range view.Tools {
		page += toolSection(t, tool)
	}
	page += "\n## Resources\n\n| Address | Content |\n| --- | --- |\n"
	for _, resource := range view.Resources {
		page += tableRow("`"+resource.URI+resource.URITemplate+"`", resource.Description)
	}
	checkPage(t, "tools.md", page)
}

// schema is as much of JSON Schema as the built-in tools use.
type schema struct {
	Type, Description string
	Enum, Required    []string
	Items             *schema
	Properties        map[string]*schema
}

func toolSection(t *testing.T, tool *registry.Tool) string {
	t.Helper()
	var input schema
	if err := json.Unmarshal(tool.Input, &input); err != nil {
		t.Fatal(err)
	}
	section := fmt.Sprintf("\n## %s\n\n%s\n\n%s\n", tool.Name, prose(tool.Description), nature(tool.Tool))
	if len(input.Properties) == 0 {
		return section
	}
	return section + "\n| Argument | Type | Meaning |\n| --- | --- | --- |\n" + input.rows("")
}

func nature(tool abi.Tool) string {
	effect := "It only reads"
	if !tool.ReadOnly {
		effect = "It writes"
	}
	var capabilities []string
	for _, capability := range slices.Sorted(maps.Keys(tool.Capabilities)) {
		capabilities = append(capabilities, "`"+string(capability)+"`")
	}
	return effect + ", with " + strings.Join(capabilities, " and ") + "."
}

func (s *schema) rows(prefix string) (rows string) {
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		property := s.Properties[name]
		kind := property.kind()
		if slices.Contains(s.Required, name) {
			kind += ", required"
		}
		rows += tableRow("`"+prefix+name+"`", kind, property.Description) + property.rows(prefix+name+".")
		if property.Items != nil {
			rows += property.Items.rows(prefix + name + "[].")
		}
	}
	return rows
}

func (s *schema) kind() string {
	switch {
	case len(s.Enum) > 0:
		return "`" + strings.Join(s.Enum, "`, `") + "`"
	case s.Items != nil:
		return "list of " + s.Items.kind()
	case s.Type == "":
		return "any"
	}
	return s.Type
}
