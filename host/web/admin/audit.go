package admin

import (
	"slices"
	"strconv"
	"time"

	"cellarer/host/audit"
)

// placeActions are those whose detail tells where on the server something lies.
var placeActions = []string{"attach", "docs add"}

// events returns the events that the visitor may read, newest first.
func (v *visit) events(query audit.Query) ([]audit.Event, error) {
	if query.Database = v.database; !v.isAdministrator() {
		// The log outlives a database, and its name may have been another's.
		record, err := v.record()
		if err != nil {
			return nil, err
		}
		if born := record.CreatedAt.Truncate(time.Second); query.Since.Before(born) {
			query.Since = born
		}
	}
	events, err := v.Audit.Events(v.Context(), query)
	slices.Reverse(events)
	for i, event := range events {
		if !v.isAdministrator() && slices.Contains(placeActions, event.Action) {
			events[i].Detail = ""
		}
	}
	return events, err
}

type auditPage struct {
	Events []audit.Event
	Pager  pager
	Days   int
}

func (v *visit) audit() error {
	since, err := audit.ParseSince(v.Query("since"), v.Now())
	if err != nil {
		return err
	}
	events, err := v.events(audit.Query{User: v.Query("user"), Kind: audit.Kind(v.Query("kind")), Since: since, Limit: v.pageNumber()*pageSize + 1})
	if err != nil {
		return err
	}
	var data auditPage
	if data.Days, err = v.Audit.RetentionDays(v.Context()); err != nil {
		return err
	}
	data.Events, data.Pager = cut(v, events)
	return v.show("audit", "audit.html", v.T("Audit log"), v.URL.Query(), data)
}

func (v *visit) keepAudit() error {
	days, err := strconv.Atoi(v.Field("days"))
	if err != nil {
		err = invalid(v.T("Give a whole number of days."))
	} else {
		err = v.Audit.SetRetentionDays(v.Context(), v.by, days)
	}
	return v.Done(err, v.T("Saved."), v.path("audit"))
}
