package stage

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"cellarer/host/registry"
	"cellarer/sdk/plugintest/scene"
)

// Serve reads a scene and then calls, until its input ends, and answers each
// with an outcome. Relative paths start at dir.
func Serve(ctx context.Context, dir string, plugin registry.File, in io.Reader, out io.Writer) (err error) {
	messages, answers := json.NewDecoder(in), json.NewEncoder(out)
	answers.SetEscapeHTML(false)
	var s scene.Scene
	if err := messages.Decode(&s); err != nil {
		return fmt.Errorf("reading the scene: %w", err)
	}
	st, err := open(ctx, &s, dir, plugin)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, st.close()) }()
	var outcome scene.Outcome
	for {
		if err := answers.Encode(outcome); err != nil || !messages.More() {
			return err
		}
		var call scene.Call
		if err := messages.Decode(&call); err != nil {
			return fmt.Errorf("reading a call: %w", err)
		}
		if outcome, err = st.call(ctx, &call); err != nil {
			return err
		}
	}
}
