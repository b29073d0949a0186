package authoring

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"cellarer/host"
	"cellarer/host/identity"
	"cellarer/host/pluginlog"
	"cellarer/host/registry"
)

// Dev keeps a plugin installed as its source changes, and shows its log.
type Dev struct {
	Project *Project
	Host    *host.Host
	// Install says where and how; its File is filled in.
	Install registry.Install
	// Log takes the plugin's log, and Status what came of each change.
	Log, Status io.Writer

	// seen is the source's fingerprint at the last tick, built at the last build.
	seen, built string
	log         pluginlog.Query
}

// Run installs the plugin, and then looks for changes and new lines of the log
// at every tick, until ctx ends. A build that fails leaves the last good one
// running.
func (d *Dev) Run(ctx context.Context, ticks <-chan time.Time) error {
	if _, err := d.Host.Registry.List(ctx, d.Install.Database); err != nil {
		return err
	}
	d.seen = d.Project.fingerprint()
	for {
		if err := d.step(ctx); err != nil && ctx.Err() == nil {
			fmt.Fprintln(d.Status, err)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-ticks:
		}
	}
}

// step builds only a source that has stayed the same for a tick, since an
// editor may take several writes to save.
func (d *Dev) step(ctx context.Context) error {
	before := d.seen
	if d.seen = d.Project.fingerprint(); d.seen == before && d.seen != d.built {
		d.built = d.seen
		if err := d.reload(ctx); err != nil {
			return fmt.Errorf("not installed: %w", err)
		}
	}
	return d.readLog(ctx, d.Log)
}

func (d *Dev) reload(ctx context.Context) (err error) {
	if d.Install.File, err = d.Project.Compile(ctx); err != nil {
		return err
	}
	plan, err := d.Host.Registry.Install(ctx, identity.Operator, d.Install)
	if err != nil {
		return err
	}
	manifest := plan.Release.Manifest
	if d.log.Plugin != manifest.Name {
		d.log = pluginlog.Query{Plugin: manifest.Name, Database: d.Install.Database}
		err = d.readLog(ctx, io.Discard) // what is there is of earlier runs
	}
	fmt.Fprintf(d.Status, "installed %s in %s\n", Summary(manifest), d.Install.Database)
	return err
}

func (d *Dev) readLog(ctx context.Context, to io.Writer) error {
	if d.log.Plugin == "" {
		return nil
	}
	lines, err := d.Host.PluginLog.Read(ctx, d.log)
	for _, line := range lines {
		fmt.Fprintln(to, line)
		d.log.After = line.ID
	}
	return err
}

// fingerprint changes whenever a file that the plugin is made from does.
func (p *Project) fingerprint() string {
	root := p.File
	if p.Go {
		root = p.Dir
	}
	if target, err := filepath.EvalSymlinks(root); err == nil {
		root = target
	}
	var b strings.Builder
	// A file that cannot be read shows in the fingerprint, and then in the build.
	_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			fmt.Fprintln(&b, err)
		case name != root && hidden(entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case name != root && (hidden(entry.Name()) || filepath.Ext(name) == ".wasm"), entry.IsDir():
		default:
			if info, err := entry.Info(); err == nil {
				fmt.Fprintln(&b, name, info.Size(), info.ModTime().UnixNano())
			}
		}
		return nil
	})
	return b.String()
}
