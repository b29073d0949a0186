package sandbox

import (
	"context"
	"errors"
	"strings"

	"github.com/segmentio/encoding/json"

	"cellarer/host/sandbox/rewrite"
	"cellarer/sdk/abi"
)

// convention is a way of calling a module: ours, or Extism's.
type convention interface {
	// describe returns the manifest of an initialized module.
	describe(ctx context.Context, c *call) ([]byte, error)
	// bind finds the manifest's entries in the module.
	bind(manifest *abi.Manifest) error
	// invoke runs the entry at index in its list of the manifest.
	invoke(ctx context.Context, c *call, index int) (Result, error)
}

func (p *program) convention() (convention, error) {
	ours, attached := p.exports(describeExport, ":i") && p.exports(callExport, "ii:i"), p.attachedManifest() != nil
	switch {
	case ours && attached:
		return nil, errors.New("it has a manifest of its own, and so cannot be given another")
	case ours:
		return native{}, nil
	case attached:
		return &extism{program: p}, nil
	}
	return nil, errors.New("it has no manifest: it must export " + describeExport + " and " + callExport +
		", or if it was built for Extism, be installed with --manifest")
}

// load compiles and initializes the plugin, and takes its snapshot.
func (m *Module) load(ctx context.Context) (*image, error) {
	im := &image{module: m}
	script, err := im.compile(ctx)
	if err != nil {
		return nil, err
	}
	if err := im.initialize(ctx, script); err != nil {
		im.discard()
		return nil, err
	}
	m.sandbox.remember(im, m)
	return im, nil
}

// compile finds the image its program, and returns the input that the program
// describes itself from: an interpreter's script, or nothing.
func (im *image) compile(ctx context.Context) (input []byte, err error) {
	source, s := im.module.source, im.module.sandbox
	if source.Builtin {
		ctx = onAllCores(ctx)
	}
	if !source.JavaScript {
		if im.program, err = s.compile(ctx, source.Name, source.Read); err != nil {
			return nil, err
		}
		im.releaseProgram = im.program.close
		return nil, nil
	}
	text, err := readFile(ctx, source.Name, source.Read)
	if err != nil {
		return nil, err
	}
	if input, err = json.Marshal(abi.Script{Name: source.Name, Source: string(text)}); err != nil {
		return nil, err
	}
	interpreter, err := s.interpreter.acquire(ctx)
	if err != nil {
		return nil, err
	}
	im.program, im.releaseProgram = interpreter.value, interpreter.release
	return input, nil
}

// initialize runs the module's start-up under the limits of a call, with no
// gate. The instance that did so becomes the first of the pool.
func (im *image) initialize(ctx context.Context, input []byte) (err error) {
	name := im.module.source.Name
	if im.convention, err = im.program.convention(); err != nil {
		return unusable(name, err)
	}
	first, err := im.instantiate(ctx)
	if err != nil {
		return err
	}
	im.idle = append(im.idle, first)

	var printed []string
	ctx, c := im.module.begin(ctx, &Request{Input: input, Gate: noGate, Log: func(line string) { printed = append(printed, line) }})
	c.attach(first)
	manifest, err := im.start(ctx, c)
	c.end()
	if err != nil {
		return startFailure(name, err, printed)
	}
	if im.manifest, err = ParseManifest(manifest); err != nil {
		return err
	}
	if err := im.convention.bind(im.manifest); err != nil {
		return unusable(name, err)
	}
	im.index()
	return im.capture(first)
}

func (im *image) start(ctx context.Context, c *call) ([]byte, error) {
	for _, name := range []string{rewrite.StartExport, "__wasm_call_ctors", "_initialize"} {
		// _initialize runs a reactor's constructors itself.
		if !im.program.exports(name, ":") || name == "__wasm_call_ctors" && im.program.exports("_initialize", ":") {
			continue
		}
		if _, err := c.enter(ctx, name); err != nil {
			return nil, err
		}
	}
	return im.convention.describe(ctx, c)
}

func noGate(context.Context, string, []byte) ([]byte, error) {
	return nil, abi.Errorf(abi.CodeForbidden, "the gate is closed while a plugin starts").WithHint("use it inside a tool")
}

// startFailure shows the author what the module printed, since a plugin that
// is not yet installed has no log.
func startFailure(name string, err error, printed []string) error {
	failure, ok := errors.AsType[*abi.Error](err)
	if !ok {
		return err
	}
	const shown = 12
	lines := append([]string{failure.Message}, printed[:min(len(printed), shown)]...)
	return abi.Errorf(abi.CodeInvalid, "%s cannot start: %s", name, clip(strings.Join(lines, "\n"), maxErrorBytes))
}
