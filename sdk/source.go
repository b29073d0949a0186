//go:build !wasip1

package sdk

import "embed"

// Source is the SDK's own source, which `cellarer plugin new` and `build` copy
// beside a plugin: there is no published module to fetch.
//
//go:embed *.go abi/*.go guest/*.go internal/codec/*.go plugintest/*.go plugintest/scene/*.go
var Source embed.FS
