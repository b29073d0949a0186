package server_test

import (
	"os/exec"
	"strings"
	"testing"

	"cellarer/host/identity"
	"cellarer/internal/testenv"
)

// These tests run the protocol's own checkers, which come from npm:
// @modelcontextprotocol/conformance and @modelcontextprotocol/inspector.

func runChecker(t *testing.T, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Env = append(cmd.Environ(), "HOME="+t.TempDir(), "NO_COLOR=1")
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return string(output)
}

func TestConformanceSuite(t *testing.T) {
	t.Parallel()
	program := testenv.Program(t, "conformance")
	s := newShop(t).withFixtures()
	s.Configure("shop", "anonymous=true") // the suite sends no token
	for _, revision := range []string{"2025-11-25", latest} {
		t.Run(revision, func(t *testing.T) {
			output := runChecker(t, program, "server", "--url", s.URL+"/shop", "--requirements", revision,
				"--expected-failures", "testdata/conformance-"+revision+".yaml")
			if !strings.Contains(output, "tools-call-with-progress") {
				t.Errorf("the suite ran no scenarios:\n%s", output)
			}
			t.Log(output[max(0, strings.Index(output, "SUMMARY")):])
		})
	}
}

func TestInspectorFindsEveryToolPortable(t *testing.T) {
	t.Parallel()
	program := testenv.Program(t, "mcp-inspector")
	s := newShop(t)
	output := runChecker(t, program, "--cli", s.URL+"/shop", "--transport", "http", "--method", "tools/list", "--strict",
		"--header", "Authorization: Bearer "+s.Token("shop", identity.Administrator, readWrite))
	if !strings.Contains(output, `"write_entities"`) || strings.Contains(strings.ToLower(output), "warning:") {
		t.Errorf("want the whole list and no warning:\n%s", output)
	}
}
