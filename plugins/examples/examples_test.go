// Package examples_test runs the examples that are not written in Go, and those
// in the manual's pages on writing plugins.
package examples_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"cellarer/host/authoring"
	"cellarer/internal/testenv"
)

func runCases(t *testing.T, project *authoring.Project) {
	t.Helper()
	if err := project.Test(t.Context(), "", t.Output()); err != nil {
		t.Error(err)
	}
}

func TestReportInJavaScript(t *testing.T) {
	runCases(t, &authoring.Project{Dir: "report", File: filepath.Join("report", "report.js")})
}

func TestBankInRust(t *testing.T) {
	runCases(t, &authoring.Project{Dir: "bank", File: compileRust(t, filepath.Join("bank", "bank.rs"))})
}

func compileRust(t *testing.T, source string) (module string) {
	t.Helper()
	const target = "wasm32-unknown-unknown"
	rustc := testenv.Program(t, "rustc")
	libraries, err := exec.CommandContext(t.Context(), rustc, "--print", "target-libdir", "--target", target).Output()
	if _, absent := os.Stat(strings.TrimSpace(string(libraries))); err != nil || absent != nil {
		testenv.Missing(t, "%s lacks the target %s", rustc, target)
	}
	module = filepath.Join(t.TempDir(), "plugin.wasm")
	output, err := exec.CommandContext(t.Context(), rustc, "--edition", "2024", "--target", target, "--crate-type", "cdylib",
		"-C", "opt-level=s", "-D", "warnings", "-o", module, source).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return module
}
