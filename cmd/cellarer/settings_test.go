package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

// settled returns `serve` as it is about to run, given the text of the home's settings file.
func settled(t *testing.T, file string, args ...string) (*cobra.Command, error) {
	t.Helper()
	home := t.TempDir()
	t.Setenv("CELLARER_HOME", home)
	if err := os.WriteFile(filepath.Join(home, settingsFile), []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
	root := newRootCommand()
	serve, _, err := root.Find([]string{"serve"})
	if err != nil {
		t.Fatal(err)
	}
	serve.RunE = func(*cobra.Command, []string) error { return nil }
	root.SetArgs(append([]string{"serve"}, args...))
	return serve, root.ExecuteContext(t.Context())
}

func TestAFlagBeatsTheEnvironmentWhichBeatsTheFile(t *testing.T) {
	t.Setenv("CELLARER_RATE_LIMIT", "2")
	t.Setenv("CELLARER_ANONYMOUS_RATE_LIMIT", "2")
	t.Setenv("CELLARER_ALLOW_ORIGIN", "a, b")
	serve, err := settled(t, `
		rate-limit = 3
		anonymous-rate-limit = 3
		allow-origin = ["c"]
		oidc-scope = ["email", "a,b"]
		call-timeout = "5s"
		acme = true
		trace-ratio = 0.25
		log-format = "json"
		tls-key = "key.pem"`, "--rate-limit", "1", "--log-format", "")
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"rate-limit": "1", "anonymous-rate-limit": "2", "allow-origin": "[a,b]", "oidc-scope": `[email,"a,b"]`, "call-timeout": "5s", "acme": "true",
		"trace-ratio": "0.25", "log-format": "json", "tls-key": filepath.Join(os.Getenv("CELLARER_HOME"), "key.pem"), "listen": "127.0.0.1:8420",
	} {
		if got := serve.Flag(name).Value.String(); got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}

func TestWrongSettingsAreExplainedAndNotQuoted(t *testing.T) {
	for file, want := range map[string]string{
		`public_url = "hunter2"`:         "settings.toml: no setting `public_url`; did you mean `public-url`?",
		"[server]\nlisten = 'hunter2'":   "no setting `server`",
		"\nsecret-key = hunter2":         "line 2 is not TOML",
		`rate-limit = "hunter2"`:         "`rate-limit` must be a whole number",
		`call-timeout = 30`:              "`call-timeout` must be a time with its unit",
		`listen = ["hunter2"]`:           "`listen` must be one text",
		`allow-host = [1]`:               "`allow-host` must be a list of texts",
		`metrics-token = "hunter2"`:      "too short",
		`log-level = "loud"`:             "there are debug, info, warn and error",
		`trusted-proxy = ["10.0.0.0/x"]`: "10.0.0.0/x",
	} {
		if _, err := settled(t, file); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %s", file, err, want)
		}
	}
	if _, err := settled(t, "", "--settings", filepath.Join(t.TempDir(), "missing.toml")); err == nil {
		t.Error("a named file may be missing")
	}
	t.Setenv("CELLARER_ACME", "perhaps")
	if _, err := settled(t, ""); err == nil || err.Error() != "$CELLARER_ACME must be true or false" {
		t.Errorf("got %v", err)
	}
}

func TestTheManualsSettingsAreTaken(t *testing.T) {
	page, err := os.ReadFile(filepath.Join("..", "..", "docs", "operations.md"))
	examples := regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllSubmatch(page, -1)
	if err != nil || len(examples) == 0 {
		t.Fatalf("no examples: %v", err)
	}
	for _, example := range examples {
		if _, err := settled(t, string(example[1])); err != nil {
			t.Error(err)
		}
	}
}
