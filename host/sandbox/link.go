package sandbox

import (
	"context"
	"fmt"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"cellarer/host/sandbox/rewrite"
)

// hostFunction is something that a module may import. It keeps no state but
// in the call, and ends the call by [call.abort].
type hostFunction struct {
	// signature has a letter for each parameter, a colon, and a letter for
	// each result: i for i32, I for i64, f for f32, F for f64.
	signature string
	// run finds the parameters on the stack, and leaves the result there.
	run func(ctx context.Context, c *call, stack []uint64)
}

// Call implements [api.GoFunction].
func (f hostFunction) Call(ctx context.Context, stack []uint64) {
	c := callOf(ctx)
	c.yield(ctx)
	f.run(ctx, c, stack)
}

// hostModules holds all that a module may import, but for WASI.
var hostModules = map[string]map[string]hostFunction{
	rewrite.HostModule: {
		rewrite.YieldImport: {":i", func(_ context.Context, _ *call, stack []uint64) { stack[0] = rewrite.Fuel }},
		rewrite.GrowImport: {"i:i", func(_ context.Context, c *call, stack []uint64) {
			stack[0] = api.EncodeI32(c.grow(uint32(stack[0])))
		}},
	},
	cellarerModule:   cellarerImports,
	extismModule:     extismImports,
	extismUserModule: extismUserImports,
}

func findImport(definition api.FunctionDefinition) (hostFunction, bool) {
	from, name, _ := definition.Import()
	if from == wasiModule {
		return wasiImport(name, signatureOf(definition)), true
	}
	f, ok := hostModules[from][name]
	return f, ok
}

// link gives the runtime the functions that the module imports.
func (p *program) link(ctx context.Context) error {
	builders := map[string]wazero.HostModuleBuilder{}
	for _, definition := range p.compiled.ImportedFunctions() {
		from, name, _ := definition.Import()
		f, ok := findImport(definition)
		if !ok {
			return fmt.Errorf("it imports %q from %q, which the sandbox does not offer", name, from)
		}
		if signatureOf(definition) != f.signature {
			return fmt.Errorf("it imports %q from %q with the wrong parameters or results", name, from)
		}
		if builders[from] == nil {
			builders[from] = p.runtime.NewHostModuleBuilder(from)
		}
		builders[from].NewFunctionBuilder().WithGoFunction(f, definition.ParamTypes(), definition.ResultTypes()).Export(name)
	}
	for _, builder := range builders {
		if _, err := builder.Instantiate(ctx); err != nil {
			return err
		}
	}
	return nil
}

var typeLetters = map[api.ValueType]string{api.ValueTypeI32: "i", api.ValueTypeI64: "I", api.ValueTypeF32: "f", api.ValueTypeF64: "F"}

func signatureOf(definition api.FunctionDefinition) string {
	letters := func(types []api.ValueType) string {
		var b strings.Builder
		for _, t := range types {
			letter, ok := typeLetters[t]
			if !ok {
				letter = "?"
			}
			b.WriteString(letter)
		}
		return b.String()
	}
	return letters(definition.ParamTypes()) + ":" + letters(definition.ResultTypes())
}

// exports reports whether the module exports a function with this signature.
func (p *program) exports(name, signature string) bool {
	definition, ok := p.compiled.ExportedFunctions()[name]
	return ok && signatureOf(definition) == signature
}
