package admin_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"cellarer/host"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/rights"
	"cellarer/host/server"
	"cellarer/host/store/storetest"
	"cellarer/host/usage"
	"cellarer/host/web/webtest"
)

const changePattern = `href="(/shop/admin/changes/[\w-]+)"`

func TestAnAgentsChangeIsShownAndUndone(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		o := newOfficeOn(t, engine)
		o.ada.Get("/shop/admin/changes").Want(ok, "No changes")
		o.Grant("shop", rights.Grant{Type: "*", To: "jane", Can: rights.AllActions})
		jane := o.Client("shop", "jane")
		jane.Call("write_entities", `{"changes": [{"op": "update", "type": "customer", "id": 1, "values": {"name": "<b>Aspen</b>", "email": ""}}]}`)
		first := o.ada.Get("/shop/admin/changes").Want(ok, "jane", "changed customer 1").Find(changePattern)
		o.ada.Get(first).Want(ok, `email a@example.com "" name Alder <b>Aspen</b>`)

		jane.Call("write_entities", `{"changes": [{"op": "update", "type": "customer", "id": 1, "values": {"name": "Ash"}}]}`)
		second := o.ada.Get("/shop/admin/changes").Find(changePattern)
		o.ada.Post(first+"/undo", nil).Want(ok, "Undo the later change first").Lacks("is undone.", "get_history")
		o.Configure("shop", "read_only=true")
		o.ada.Post(second+"/undo", nil).Lacks("is undone.", "/undo")
		o.sees("ada", "Ash")

		o.Configure("shop", "read_only=false")
		o.ada.Post(second+"/undo", nil).Want(ok, "The change is undone.", "customer 1 undone")
		o.ada.Post(first+"/undo", nil).Want(ok, "The change is undone.")
		o.sees("ada", "Alder", "a@example.com")
		o.ada.Get("/shop/admin/changes?actor=ada").Want(ok, "administration").Lacks(first, second)
		o.ada.Get("/shop/admin/changes?type=note").Want(ok, "Nothing matches")
		o.ada.Get("/shop/admin/changes/none").Want(http.StatusNotFound)
		o.visit("rex").Get(strings.Replace(first, "shop", "rival", 1)).Want(http.StatusNotFound)
	})
}

func TestALargeChangeCanBeSkipped(t *testing.T) {
	o := newOffice(t)
	ada := o.Client("shop", "ada")
	ada.Call("delete_entities", `{"type": "customer", "ids": [2]}`)
	ada.Call("write_attachment", `{"type": "customer", "id": 1, "name": "a.txt", "text": "a"}`)
	ada.Call("share_entity", `{"type": "customer", "id": 1, "with": "bob", "level": "viewer"}`)
	ada.Call("write_entities", `{"changes": [`+strings.Repeat(`{"op": "create", "type": "note", "values": {"body": "x"}},`, 249)+`{"op": "create", "type": "note", "values": {"body": "y"}}]}`)
	list := o.ada.Get("/shop/admin/changes").Want(ok, "note 250", "and 97 more")
	o.ada.Get("/shop/admin/changes"+list.Find(`rel="next" href="([^"]+)"`)).Want(ok, "note 150").Lacks("note 250")
	o.ada.Get("/shop/admin/changes"+list.Find(`id="skip" href="([^"]+)"`)).Want(ok, "shared customer 1", "file added customer 1", "deleted customer 2").Lacks("created")
	change := list.Find(changePattern)
	o.ada.Get(change+o.ada.Get(change).Want(ok, "note 50").Lacks("note 51").Find(`rel="next" href="([^"]+)"`)).Want(ok, "note 51")
}

// clocked starts a host whose clock the test moves, with a database shop and its admin ada.
func clocked(t *testing.T) (_ *hosttest.Host, pass func(time.Duration)) {
	var passed atomic.Int64
	start := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	h := hosttest.Start(t, host.Options{Now: func() time.Time { return start.Add(time.Duration(passed.Load())) }}, server.HTTPOptions{})
	h.Attach("shop", storetest.SQLite.New(t, schema), true)
	h.AddMember(identity.Member{Database: "shop", Name: "ada", Admin: true})
	return h, func(d time.Duration) { passed.Add(int64(d)) }
}

func TestUsageIsChartedDayByDay(t *testing.T) {
	h, pass := clocked(t)
	webtest.Visit(t, h, "ada").Get("/shop/admin/usage").Want(ok, "Nothing has run yet")
	run := func(kind usage.Kind, name string, times int) {
		caller, err := h.Identity.Caller(t.Context(), "shop", "ada")
		h.Check(err)
		for range times {
			h.Usage.Note(t.Context(), caller, kind, name, time.Now())
		}
	}
	run(usage.Tool, "search_entities", 1200)
	pass(10 * 24 * time.Hour)
	run(usage.Form, "deal", 3)
	ada := webtest.Visit(t, h, "ada")
	ada.Get("/shop/admin/usage").Want(ok, "1,203 runs", "1 Mar 2026 1,200 0 2 Mar 2026 0 0", "11 Mar 2026 0 3", "search_entities Tools 1,200")
	ada.Get("/shop/admin/usage?days=7").Want(ok, "3 runs", "deal").Lacks("search_entities")
}

func TestTheAuditLogIsOfThisDatabaseAlone(t *testing.T) {
	h, pass := clocked(t)
	h.AddMember(identity.Member{Database: "shop", Name: "predecessor"})
	h.Check(h.Databases.Detach(t.Context(), identity.Operator, "shop"))
	pass(time.Hour)
	h.Create("shop")
	h.AddMember(identity.Member{Database: "shop", Name: "ada", Admin: true})
	pass(48 * time.Hour)
	for i := range 55 {
		h.AddMember(identity.Member{Database: "shop", Name: fmt.Sprintf("temp%02d", i)})
	}
	ada, root := webtest.Visit(t, h, "ada"), webtest.Visit(t, h, identity.Administrator)
	ada.Get("/shop/admin/audit?kind=change").Want(ok, "temp54", "temp05").Lacks("temp04")
	ada.Get("/shop/admin/audit?kind=change&page=2").Want(ok, "temp04", "user add ada").Lacks("temp05", "predecessor")
	ada.Get("/shop/admin/audit?kind=change&page=2&since=24h").Want(ok, "temp00").Lacks("user add ada")
	ada.Get("/shop/admin/audit?kind=other").Want(refused)
	root.Get("/admin/audit?kind=change&page=2").Want(ok, "predecessor")

	root.Post("/admin/audit/keep", form("days", "soon")).Want(ok, "whole number", "kept for 90 days")
	root.Post("/admin/audit/keep", form("days", "1")).Want(ok, "kept for 1 day.")
	root.Get("/admin/audit?kind=change&page=2").Want(ok, "temp00").Lacks("predecessor")
}
