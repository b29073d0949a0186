package authoring

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"

	"cellarer/host/authoring/stage"
	"cellarer/sdk/plugintest/scene"
)

const casesEnding = ".test.json"

// Test runs the project's *.test.json files and Go tests, and reports on each.
// program is the path of cellarer, which Go tests start as their host.
func (p *Project) Test(ctx context.Context, program string, report io.Writer) error {
	files, goTests := filesIn(p.Dir, casesEnding), len(filesIn(p.Dir, "_test.go")) > 0
	if len(files) == 0 && !goTests {
		return fmt.Errorf("%s has no tests; add a *%s file, or for Go a *_test.go file", p.Dir, casesEnding)
	}
	plugin, err := p.Compile(ctx)
	if err != nil {
		return err
	}
	var failures []error
	for _, file := range files {
		if err := stage.RunCases(ctx, file, plugin, report); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", file, err))
		}
	}
	if goTests {
		failures = append(failures, p.goTest(ctx, program, report))
	}
	return errors.Join(failures...)
}

func (p *Project) goTest(ctx context.Context, program string, report io.Writer) error {
	// Go's test cache cannot see what the program reads.
	command := exec.CommandContext(ctx, "go", "test", "-count=1", "./...")
	command.Dir, command.Stdout, command.Stderr = p.Dir, report, report
	command.Env = append(os.Environ(), scene.ProgramVariable+"="+program)
	if err := command.Run(); err != nil {
		return fmt.Errorf("the Go tests failed: %w", err)
	}
	return nil
}
