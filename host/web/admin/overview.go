package admin

import (
	"html/template"

	"cellarer/host/audit"
	"cellarer/host/store"
	"cellarer/host/usage"
	"cellarer/host/web/account"
)

type overviewPage struct {
	Record                 *store.Database
	URL                    string
	Members, Apps, Plugins int
	Runs                   int64
	Chart                  template.HTML
	Events                 []audit.Event
}

const overviewEvents = 7

// overview reads only the catalog, so that it opens while the source is down.
func (v *visit) overview() (err error) {
	ctx, data := v.Context(), overviewPage{}
	if data.Record, err = v.record(); err != nil {
		return err
	}
	data.URL = account.Address(v.Request, data.Record)
	members, err := v.Identity.Members(ctx, v.database)
	if err != nil {
		return err
	}
	apps, err := v.Identity.ConnectionsTo(ctx, v.database)
	if err != nil {
		return err
	}
	plugins, err := v.Registry.List(ctx, v.database)
	if err != nil {
		return err
	}
	data.Members, data.Apps, data.Plugins = len(members), len(apps), len(plugins)
	if data.Chart, data.Runs, err = v.runsChart(usage.Days); err != nil {
		return err
	}
	if data.Events, err = v.events(audit.Query{Kind: audit.KindChange, Limit: overviewEvents}); err != nil {
		return err
	}
	return v.show("", "overview.html", v.T("Overview"), nil, data)
}
