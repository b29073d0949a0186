// Package examples_test runs the examples that are not written in Go.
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
	const target = "wasm32-unknown-unknown"
	rustc := testenv.Program(t, "rustc")
	libraries, err := exec.CommandContext(t.Context(), rustc, "--print", "target-libdir", "--target", target).Output()
	if _, absent := os.Stat(strings.TrimSpace(string(libraries))); err != nil || absent != nil {
		testenv.Missing(t, "%s lacks the target %s", rustc, target)
	}
	module := filepath.Join(t.TempDir(), "bank.wasm")
	output, err := exec.CommandContext(t.Context(), rustc, "--edition", "2024", "--target", target, "--crate-type", "cdylib",
		"-C", "opt-level=s", "-C", "lto", "-C", "strip=debuginfo", "-D", "warnings", "-o", module, filepath.Join("bank", "bank.rs")).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	runCases(t, &authoring.Project{Dir: "bank", File: module})
}
