package stage

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"cellarer/host/exactjson"
	"cellarer/host/registry"
	"cellarer/sdk/abi"
	"cellarer/sdk/plugintest/scene"
)

// casesFile is a *.test.json file: a scene, and calls that are made there in order.
type casesFile struct {
	scene.Scene

	Cases []testCase `json:"cases"`
}

// testCase is a call, which must succeed unless Error is set.
type testCase struct {
	scene.Call

	Name string `json:"name"`
	// Want is what the JSON result must have; its objects may have more.
	Want json.RawMessage `json:"want"`
	// Error is the code that the call must fail with.
	Error abi.Code `json:"error"`
	// Text must be in the text that the call returns, or in its error.
	Text string `json:"text"`
}

// RunCases plays a *.test.json file, and reports on each case.
func RunCases(ctx context.Context, path string, plugin registry.File, report io.Writer) (err error) {
	file, err := readCases(path)
	if err != nil {
		return err
	}
	st, err := open(ctx, &file.Scene, filepath.Dir(path), plugin)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, st.close()) }()
	failed := 0
	for i, c := range file.Cases {
		name := cmp.Or(c.Name, fmt.Sprintf("case %d, %s", i+1, cmp.Or(c.Tool, c.Resource, c.Prompt)))
		outcome, err := st.call(ctx, &c.Call)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if problem := c.judge(&outcome); problem != "" {
			failed++
			reportFailure(report, name, problem, &outcome)
		} else {
			fmt.Fprintln(report, "ok   ", name)
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d cases failed", failed, len(file.Cases))
	}
	return nil
}

func readCases(path string) (*casesFile, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var file casesFile
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&file)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d: %w", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err)
	}
	if err == nil && len(file.Cases) == 0 {
		err = errors.New("it has no cases")
	}
	return &file, err
}

// judge says what is wrong with an outcome, if anything.
func (c *testCase) judge(outcome *scene.Outcome) string {
	var text strings.Builder
	for _, content := range outcome.Content {
		text.WriteString(content.Text + "\n")
	}
	if failure := outcome.Error; failure != nil {
		if failure.Code != c.Error {
			return fmt.Sprintf("failed with %s: %v", failure.Code, failure)
		}
		text.WriteString(failure.Error())
	} else if c.Error != "" {
		return fmt.Sprintf("succeeded, but should fail with %s", c.Error)
	}
	if !strings.Contains(text.String(), c.Text) {
		return fmt.Sprintf("%q is not in %q", c.Text, text.String())
	}
	if c.Want == nil {
		return ""
	}
	return difference("result", exactjson.Value(outcome.JSON), exactjson.Value(c.Want))
}

func reportFailure(report io.Writer, name, problem string, outcome *scene.Outcome) {
	fmt.Fprintf(report, "FAIL  %s\n      %s\n", name, problem)
	if outcome.JSON != nil {
		fmt.Fprintf(report, "      result: %s\n", outcome.JSON)
	}
	for _, request := range outcome.Requests {
		fmt.Fprintf(report, "      request: %s %s\n", request.Method, request.URL)
	}
	for _, line := range outcome.Log {
		fmt.Fprintf(report, "      log: %s\n", line)
	}
}
