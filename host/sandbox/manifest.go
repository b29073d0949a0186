package sandbox

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/yosida95/uritemplate/v3"

	"cellarer/host/sandbox/rewrite"
	"cellarer/sdk/abi"
)

const (
	maxManifestBytes = 1 << 20
	maxEntries       = 200
	maxDescription   = 2 << 10
)

var (
	pluginName = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,63}$`)
	// entryPattern is what every MCP client accepts as a tool's name.
	entryPattern   = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]{0,63}$`)
	versionPattern = regexp.MustCompile(`^[0-9A-Za-z][0-9A-Za-z.+_-]{0,63}$`)
)

const noArguments = `{"type":"object","properties":{}}`

// ParseManifest reads and checks a manifest, and settles what it leaves open:
// afterwards each tool, resource and prompt has exactly the capabilities that
// it runs with, and each tool an input schema and its annotations.
func ParseManifest(data []byte) (*abi.Manifest, error) {
	manifest, err := decodeManifest(data)
	if err == nil {
		err = settle(manifest)
	}
	if err != nil {
		return nil, abi.Errorf(abi.CodeInvalid, "the plugin's manifest is wrong: %s", clip(err.Error(), maxErrorBytes))
	}
	return manifest, nil
}

// WithManifest puts a manifest into a module that was built for Extism, which
// makes it a plugin in one file like any other.
func WithManifest(wasm, manifest []byte) ([]byte, error) {
	if _, err := ParseManifest(manifest); err != nil {
		return nil, err
	}
	return rewrite.AppendCustomSection(bytes.Clone(wasm), rewrite.ManifestSection, manifest), nil
}

// namesInMCP gives a manifest's names for those that an author may know from MCP.
var namesInMCP = map[string]string{
	`"inputSchema"`: "input", `"input_schema"`: "input", `"parameters"`: "input", `"outputSchema"`: "output", `"output_schema"`: "output",
	`"readOnly"`: "read_only", `"readOnlyHint"`: "read_only", `"mimeType"`: "mime_type", `"uriTemplate"`: "uri_template",
}

func decodeManifest(data []byte) (*abi.Manifest, error) {
	if len(data) > maxManifestBytes {
		return nil, fmt.Errorf("it is larger than %d KiB", maxManifestBytes>>10)
	}
	var manifest abi.Manifest
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&manifest); err != nil {
		problem := strings.TrimPrefix(err.Error(), "json: ")
		if quoted, unknown := strings.CutPrefix(problem, "unknown field "); unknown && namesInMCP[quoted] != "" {
			problem += "; here it is called `" + namesInMCP[quoted] + "`"
		}
		return nil, errors.New(problem)
	}
	if !isObject(data) {
		return nil, errors.New("it is not one JSON object in UTF-8")
	}
	return &manifest, nil
}

func settle(m *abi.Manifest) error {
	entries := len(m.Tools) + len(m.Resources) + len(m.Prompts)
	switch {
	case !pluginName.MatchString(m.Name):
		return fmt.Errorf("the name %q must be 1 to 64 lower-case letters, digits, _ or -, starting with a letter", m.Name)
	case !versionPattern.MatchString(m.Version):
		return fmt.Errorf("the version %q must be like 1.0.0", m.Version)
	case entries == 0:
		return errors.New("it offers no tool, resource or prompt")
	case entries > maxEntries:
		return fmt.Errorf("it offers more than %d tools, resources and prompts", maxEntries)
	}
	if err := checkCapabilities(m.Capabilities); err != nil {
		return err
	}
	return errors.Join(
		settleEach("setting", m.Settings, func(s *abi.Setting) (string, error) { return s.Name, nil }),
		settleEach("tool", m.Tools, func(t *abi.Tool) (string, error) { return t.Name, settleTool(t, m.Capabilities) }),
		settleEach("resource", m.Resources, func(r *abi.Resource) (string, error) { return r.Name, settleResource(r, m.Capabilities) }),
		settleEach("prompt", m.Prompts, func(p *abi.Prompt) (string, error) { return p.Name, settlePrompt(p, m.Capabilities) }),
	)
}

// settleEach settles the items of a list, whose names must be good and distinct.
func settleEach[T any](what string, items []T, settle func(*T) (name string, err error)) error {
	seen := make(map[string]bool, len(items))
	for i := range items {
		name, err := settle(&items[i])
		switch {
		case !entryPattern.MatchString(name):
			return fmt.Errorf("the %s name %q must be 1 to 64 letters, digits, _ or -, starting with a letter", what, name)
		case seen[name]:
			return fmt.Errorf("two %ss are named `%s`", what, name)
		case err != nil:
			return fmt.Errorf("the %s `%s`: %w", what, name, err)
		}
		seen[name] = true
	}
	return nil
}

func settleTool(t *abi.Tool, plugin abi.Capabilities) (err error) {
	if t.Input == nil {
		t.Input = json.RawMessage(noArguments)
	}
	switch {
	case strings.TrimSpace(t.Description) == "" || len(t.Description) > maxDescription:
		return fmt.Errorf("it needs a description of at most %d bytes, which tells a model when to use it", maxDescription)
	case !isObject(t.Input) || t.Output != nil && !isObject(t.Output):
		return errors.New("its input and output must be JSON Schema objects")
	case t.ReadOnly && t.Destructive != nil && *t.Destructive:
		return errors.New("it cannot be both read-only and destructive")
	}
	if t.Capabilities, err = narrow(plugin, t.Capabilities, t.ReadOnly); err != nil {
		return err
	}
	t.ReadOnly = t.ReadOnly || !changesAnything(t.Capabilities)
	t.Destructive = new(!t.ReadOnly && (t.Destructive == nil || *t.Destructive))
	return nil
}

func settleResource(r *abi.Resource, plugin abi.Capabilities) (err error) {
	if (r.URI == "") == (r.URITemplate == "") {
		return errors.New("it needs either a uri or a uri_template")
	}
	if _, err := uritemplate.New(r.URITemplate); err != nil {
		return fmt.Errorf("%q is no URI template: %w", r.URITemplate, err)
	}
	if parsed, err := url.Parse(r.URI); r.URI != "" && (err != nil || !parsed.IsAbs()) {
		return fmt.Errorf("%q is no absolute URI, such as billing://terms", r.URI)
	}
	r.Capabilities, err = narrow(plugin, r.Capabilities, true)
	return err
}

func settlePrompt(p *abi.Prompt, plugin abi.Capabilities) (err error) {
	if p.Capabilities, err = narrow(plugin, p.Capabilities, true); err != nil {
		return err
	}
	return settleEach("argument", p.Arguments, func(a *abi.PromptArgument) (string, error) { return a.Name, nil })
}
