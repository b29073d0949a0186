package host

import (
	"context"

	"cellarer/host/apps"
	"cellarer/host/gate"
	"cellarer/host/web/app"
	"cellarer/host/web/page"
	"cellarer/host/web/screen"
	"cellarer/host/web/view"
)

type appParts struct{}

func (h *Host) openApps(context.Context) error {
	h.offer(gate.AppOperations(apps.New(h.Databases, h.Now)))
	return nil
}

// mountApps adds the running apps. Where two routes match a path, the first that was added serves it.
func (h *Host) mountApps(site *page.Site) {
	services := &screen.Services{Gate: h.Gate, Usage: h.Usage, Timeout: h.CallTimeout}
	screen.Mount(site, services)
	view.Mount(site, services, view.Options{Files: gate.NewFiles(h.Entities, h.Audit), Now: h.Now})
	app.Mount(site, services, h.Registry)
}
