package host

import (
	"cmp"
	"runtime/debug"
)

// release is set by the linker, in the build of a release.
var release string

// Version is that of a release, or else what the Go toolchain stamped into the binary.
func Version() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return cmp.Or(release, "(devel)")
	}
	return cmp.Or(release, info.Main.Version, "(devel)")
}
