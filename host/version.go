package host

import "runtime/debug"

// Version is the version that the Go toolchain stamped into the binary: a tag
// or a commit of the repository.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
