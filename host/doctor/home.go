package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"cellarer/host/server/clients"
	"cellarer/host/vault"
)

// examineHome reports whether the host can be opened without making a new one.
func (r *Report) examineHome(setup Setup) bool {
	home := setup.Host.Home
	needed := filepath.Join(home, "catalog.sqlite")
	if setup.Host.CatalogURL != "" {
		needed = home
	}
	if _, err := os.Stat(needed); errors.Is(err, fs.ErrNotExist) {
		r.add(Fault, "home", needed+" does not exist", "name the server's home with --home, and run as its user; `cellarer serve` makes a new one")
		return false
	}
	probe, err := os.CreateTemp(home, "probe")
	if err == nil {
		_, err = probe.WriteString("probe")
		err = errors.Join(err, probe.Close(), os.Remove(probe.Name()))
	}
	if err != nil {
		r.AddError(Fault, "home", err, "run as the user who owns "+home+", on a disk that has room and takes writes")
		return false
	}
	before := len(*r)
	r.examinePrivacy("home", home, Warning)
	secrets, _ := fs.Glob(os.DirFS(home), "catalog.sqlite*") // the patterns are well formed
	data, _ := fs.Glob(os.DirFS(home), "databases/*")
	for _, name := range append(append(secrets, vault.KeyFile), data...) {
		r.examinePrivacy("home", filepath.Join(home, name), Fault)
	}
	if len(*r) == before {
		r.ok("home", "%s", home)
	}
	for _, file := range setup.Confidential {
		r.examinePrivacy("settings", file, Fault)
	}
	return true
}

// examinePrivacy allows a group, which is how containers and TLS keys are commonly shared.
func (r *Report) examinePrivacy(subject, path string, status Status) {
	if info, err := os.Stat(path); err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o007 != 0 {
		r.add(status, subject, fmt.Sprintf("%s is open to every user (mode %03o)", path, info.Mode().Perm()), "chmod go= "+clients.ShellWord(path))
	}
}
