package clients

import (
	"fmt"
	"regexp"
	"strings"
)

// Endpoint is what an AI tool needs in order to reach one database.
type Endpoint struct {
	// Name is the database's.
	Name  string
	URL   string
	Token string
}

// Setup connects one tool.
type Setup struct {
	Client string
	// Where is the file or the place in the tool that takes Text. It is empty for a shell.
	Where string
	Text  string
	// Hosted says that the tool calls from its maker's servers, and so needs a public address.
	Hosted bool
}

// Variable names the environment variable for tools that read a token from one.
func (e Endpoint) Variable() string {
	return "CELLARER_TOKEN_" + strings.ToUpper(strings.NewReplacer("-", "_", ".", "_").Replace(e.Name))
}

// Lines returns what to paste into each tool.
func Lines(e Endpoint) []Setup {
	bearer := "Bearer " + e.Token
	entry := fmt.Sprintf(`{%q: {"type": "http", "url": %q, "headers": {"Authorization": %q}}}`, e.Name, e.URL, bearer)
	return []Setup{
		{Client: "Claude Code", Text: claudeCode(e, e.Token)},
		{Client: "Codex", Text: fmt.Sprintf("export %s=%s\n%s", e.Variable(), e.Token, codex(e))},
		{Client: "Cursor", Where: "~/.cursor/mcp.json", Text: `{"mcpServers": ` + entry + `}`},
		{Client: "VS Code", Where: ".vscode/mcp.json", Text: `{"servers": ` + entry + `}`},
		{
			Client: "Copilot Studio", Hosted: true, Where: "Tools > Add a tool > New tool > Model Context Protocol",
			Text: fmt.Sprintf("Server URL: %s\nAuthentication: API key, Header\nHeader name: Authorization\nKey, when connecting: %s", e.URL, bearer),
		},
	}
}

// ShellLines connect the tools that have a command line, with the token that a command prints.
func ShellLines(e Endpoint, command string) string {
	return fmt.Sprintf("export %s=$(%s)\n%s\n%s", e.Variable(), command, claudeCode(e, "$"+e.Variable()), codex(e))
}

func claudeCode(e Endpoint, token string) string {
	return fmt.Sprintf(`claude mcp add --transport http %s %s --header "Authorization: Bearer %s"`, e.Name, ShellWord(e.URL), token)
}

func codex(e Endpoint) string {
	return fmt.Sprintf("codex mcp add %s --url %s --bearer-token-env-var %s", e.Name, ShellWord(e.URL), e.Variable())
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// ShellWord quotes text so that a shell takes it as one word.
func ShellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
