package plugins

import (
	"context"
	_ "embed"

	"github.com/klauspost/compress/zstd"
)

var (
	//go:embed bundle/builtin.wasm.zst
	builtin []byte
	//go:embed bundle/javascript.wasm.zst
	javascript []byte
)

// Builtin returns the module that holds the built-in tools.
func Builtin(context.Context) ([]byte, error) { return decompress(builtin) }

// JavaScript returns the interpreter of JavaScript plugins.
func JavaScript(context.Context) ([]byte, error) { return decompress(javascript) }

func decompress(compressed []byte) ([]byte, error) {
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	defer decoder.Close()
	return decoder.DecodeAll(compressed, nil)
}
