package plugins_test

import (
	"bytes"
	"context"
	"testing"

	"cellarer/host/authoring/gobuild"
	"cellarer/plugins"
	"cellarer/plugins/internal/bundle"
)

func TestCommittedModulesMatchTheirSource(t *testing.T) {
	for module, read := range map[bundle.Module]func(context.Context) ([]byte, error){
		bundle.Builtin: plugins.Builtin, bundle.JavaScript: plugins.JavaScript,
	} {
		t.Run(string(module), func(t *testing.T) {
			recorded, err := module.Recorded()
			if err != nil {
				t.Fatal(err)
			}
			current, err := module.Current(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			if current.Source != recorded.Source {
				t.Fatalf("%s is older than its source; run go generate ./plugins", module.File())
			}
			if current.Go != recorded.Go {
				t.Logf("built by %s, so %s cannot compare its bytes", recorded.Go, current.Go)
				return
			}
			committed, err := read(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			built, err := gobuild.Module(t.Context(), string(module))
			if err != nil {
				t.Fatal(err)
			}
			if !bytes.Equal(built, committed) {
				t.Errorf("%s is not what its source compiles to; delete its stamp and run go generate ./plugins", module.File())
			}
		})
	}
}
