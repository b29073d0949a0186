// Command generate builds again each committed module whose source has changed.
package main

import (
	"context"
	"log"
	"os"

	"github.com/klauspost/compress/zstd"

	"cellarer/host/authoring/gobuild"
	"cellarer/plugins/internal/bundle"
)

func main() {
	log.SetFlags(0)
	for _, module := range []bundle.Module{bundle.Builtin, bundle.JavaScript} {
		if err := generate(context.Background(), module); err != nil {
			log.Fatalf("%s: %v", module, err)
		}
	}
}

func generate(ctx context.Context, module bundle.Module) error {
	current, err := module.Current(ctx)
	if err != nil {
		return err
	}
	if recorded, err := module.Recorded(); err == nil && recorded == current {
		return nil
	}
	wasm, err := gobuild.Module(ctx, string(module))
	if err != nil {
		return err
	}
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBestCompression), zstd.WithEncoderConcurrency(1))
	if err != nil {
		return err
	}
	compressed := encoder.EncodeAll(wasm, nil)
	if err := os.WriteFile(module.File(), compressed, 0o644); err != nil {
		return err
	}
	log.Printf("%s: %d KiB, %d KiB compressed", module.File(), len(wasm)>>10, len(compressed)>>10)
	return module.Record(current)
}
