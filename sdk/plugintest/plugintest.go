// Package plugintest tests a plugin against a real host: the sandbox, the gate,
// a database and its rights.
//
// The host is the cellarer program, which runs for as long as the test, so a
// plugin's module needs no library. It is looked for in $CELLARER, which
// `cellarer plugin test` sets, and then on PATH.
package plugintest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"testing"

	"cellarer/sdk/abi"
	"cellarer/sdk/plugintest/scene"
)

// Host is a server in which a plugin is installed.
type Host struct {
	tb      testing.TB
	user    string
	program *program
}

// Start builds the plugin at a path, which is its folder or its file, and
// installs it in a scene that lasts until the test ends.
func Start(tb testing.TB, path string, s scene.Scene) *Host {
	tb.Helper()
	p, err := startProgram(path)
	if err != nil {
		tb.Fatalf("starting cellarer: %v; run the test with `cellarer plugin test`, or put the program on PATH", err)
	}
	tb.Cleanup(func() { _ = p.stop() }) // a failure has been reported by the exchange that met it
	if _, err := p.exchange(s); err != nil {
		tb.Fatal(err)
	}
	return &Host{tb: tb, program: p}
}

// As returns the host as one of the scene's users has it.
func (h *Host) As(user string) *Host { return &Host{tb: h.tb, user: user, program: h.program} }

// Try makes a call, which may fail. The plugin's log goes to the test's.
func (h *Host) Try(call scene.Call) scene.Outcome {
	h.tb.Helper()
	call.As = cmp.Or(call.As, h.user)
	outcome, err := h.program.exchange(call)
	if err != nil {
		h.tb.Fatal(err)
	}
	for _, line := range outcome.Log {
		h.tb.Log(line)
	}
	return outcome
}

// Call calls a tool that must succeed, and returns its JSON result.
func (h *Host) Call(tool, args string) string {
	h.tb.Helper()
	outcome := h.Try(scene.Call{Tool: tool, Args: json.RawMessage(args)})
	if outcome.Error != nil {
		h.tb.Fatalf("%s %s: %s: %v", tool, args, outcome.Error.Code, outcome.Error)
	}
	return string(outcome.JSON)
}

// Fail calls a tool that must fail, and returns its error.
func (h *Host) Fail(tool, args string) *abi.Error {
	h.tb.Helper()
	outcome := h.Try(scene.Call{Tool: tool, Args: json.RawMessage(args)})
	if outcome.Error == nil {
		h.tb.Fatalf("%s %s succeeded: %s", tool, args, outcome.JSON)
	}
	return outcome.Error
}

// program is `cellarer plugin stage`, which answers a scene, and then each
// call, with an outcome.
type program struct {
	mu     sync.Mutex
	input  io.WriteCloser
	output *json.Decoder
	// stop ends the program, and returns its complaint if it has one.
	stop func() error
}

func startProgram(path string) (*program, error) {
	var complaint bytes.Buffer
	// It is ended by closing its input, so that it removes its files.
	command := exec.Command(cmp.Or(os.Getenv(scene.ProgramVariable), "cellarer"), "plugin", "stage", "--", path) //nolint:noctx // see above
	command.Stderr = &complaint
	input, inputErr := command.StdinPipe()
	output, outputErr := command.StdoutPipe()
	if err := errors.Join(inputErr, outputErr, command.Start()); err != nil {
		return nil, err
	}
	return &program{input: input, output: json.NewDecoder(output), stop: sync.OnceValue(func() error {
		_ = input.Close() // it fails only if the program has ended already
		if err := command.Wait(); err != nil {
			return errors.New(cmp.Or(complaint.String(), err.Error()))
		}
		return nil
	})}, nil
}

func (p *program) exchange(message any) (outcome scene.Outcome, err error) {
	line, err := json.Marshal(message)
	if err != nil {
		return outcome, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if _, err = p.input.Write(append(line, '\n')); err == nil {
		err = p.output.Decode(&outcome)
	}
	if err != nil {
		return outcome, cmp.Or(p.stop(), err)
	}
	return outcome, nil
}
