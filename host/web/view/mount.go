package view

import (
	"embed"
	"time"

	"cellarer/host/fair"
	"cellarer/host/gate"
	"cellarer/host/usage"
	"cellarer/host/web/chart"
	"cellarer/host/web/page"
	"cellarer/host/web/screen"
)

//go:embed templates messages.toml assets
var files embed.FS

// Bundle is the package's templates, messages and assets.
var Bundle = page.NewBundle("view", files, nil)

// Options are what view pages need beside the services of all screens.
type Options struct {
	Files *gate.Files
	Now   func() time.Time
}

type server struct {
	Options

	usage     *usage.Log
	transfers *fair.Queue
}

// Mount adds view pages and tables to a site.
func Mount(site *page.Site, services *screen.Services, options Options) {
	s := &server{Options: options, usage: services.Usage, transfers: fair.New(transferLimits)}
	site.Add(Bundle, chart.Bundle)
	site.Get("/{database}/pages/{name}", services.Handle(s.showPage))
	site.Get("/{database}/pages/{name}/export", services.Handle(s.exportControl))
	site.Post("/{database}/pages/{name}/move", services.Handle(s.moveCard))
	site.Get("/{database}/types/{type}", services.Handle(s.showType))
	site.Get("/{database}/types/{type}/export", services.Handle(s.exportType))
	site.Get("/{database}/types/{type}/import", services.Handle(s.showImport))
	site.Upload("/{database}/types/{type}/import", largestImport, services.Handle(s.importFile))
	site.Post("/{database}/types/{type}/import/undo", services.Handle(s.undoImport))
}
