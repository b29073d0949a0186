package view_test

import (
	"slices"
	"testing"

	"cellarer/host/store/storetest"
	"cellarer/host/usage"
)

func TestFiguresAndCharts(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		s := newShop(t, engine)
		s.put(`"name": "sum", "type": "figure", "label": "Sold", "entity_type": "sale", "measures": ["sum(amount)"]`,
			`"name": "two", "type": "figure", "entity_type": "sale", "measures": ["count(*)", "avg(amount)", "max(sold)"]`,
			`"name": "months", "type": "chart", "chart": "line", "entity_type": "sale", "group_by": ["month(sold)"], "measures": ["sum(amount)", "min(amount)"]`,
			`"name": "years", "type": "chart", "entity_type": "sale", "group_by": ["year(sold)", "urgent"]`,
			`"name": "stages", "type": "chart", "chart": "pie", "entity_type": "sale", "group_by": ["stage"]`,
			`"name": "top", "type": "chart", "entity_type": "sale", "group_by": ["client_id"], "measures": ["sum(amount) as total"], "sort": ["total desc"], "limit": 2`)
		got := s.admin.Get("/shop/pages/p").Want(200)
		want(t, got, "#view-sum", "Sold 2,240.50")
		want(t, got, "#view-two p", "Count 5", "Amount, average 560.13", "Sold, greatest 2 Mar 2026")
		want(t, got, "#view-months tr", "Sold, month|Amount|Amount, least", "Jan 2026|1,240.50|40.00", "Feb 2026|0.00|–", "Mar 2026|1,000.00|100.00", "(none)|–|–")
		want(t, got, "#view-years tr", "Sold, year|No|Yes|(none)", "2026|2|1|1", "(none)|0|0|1")
		want(t, got, "#view-stages li", "Lead 2 40.0%", "Bid 1 20.0%", "Won 1 20.0%", "(none) 1 20.0%")
		want(t, got, "#view-top tr", "Client|Total", "Zeta|1,300.50", "Mira|900.00")
		want(t, s.jane.Get("/shop/pages/p").Lacks("Mira"), "#view-sum", "Sold 1,340.50")
	})
}

func TestFiltersNarrowThePage(t *testing.T) {
	s := newShop(t, storetest.SQLite)
	s.Configure("shop", "usage_log=true")
	s.agent.Call("write_model", `{"create": [{"kind": "query", "set": {"name": "large", "entity_type": "sale", "filter": "amount >= :least",
		"props": ["name"], "params": [{"name": "least", "type": "decimal", "required": true, "label": "Least"}]}}]}`)
	s.put(`"name": "land", "type": "filter", "entity_type": "client", "property": "country"`,
		`"name": "least", "type": "filter", "param": "least"`,
		`"name": "clients", "type": "figure", "entity_type": "client", "measures": ["count(*)"]`,
		`"name": "large", "type": "table", "query": "large"`,
		`"name": "one", "type": "tab", "position": 10`, `"name": "other", "type": "tab", "position": 11`,
		`"name": "step", "parent": "one", "type": "filter", "entity_type": "sale", "property": "stage"`,
		`"name": "first", "parent": "one", "type": "figure", "entity_type": "sale", "measures": ["count(*)"]`,
		`"name": "second", "parent": "other", "type": "figure", "entity_type": "sale", "measures": ["count(*)"]`)

	want(t, s.admin.Get("/shop/pages/p"), "#view-large", "Fill in Least to see this.")
	want(t, s.admin.Get("/shop/pages/p?least.value=1+or+true"), ".view-problem", "“1 or true” is not a value of Least. Correct the filter, or remove it.")
	got := s.admin.Get("/shop/pages/p?least.value=500&land.has=norw&step.is=lead")
	want(t, got, "#view-clients strong", "2")
	want(t, got, "#view-large tbody tr", "Kettles")
	want(t, got, ".view-tab strong", "2")

	got = follow(t, s.admin, got, "#view-other.tab")
	want(t, got, "#view-large tbody tr", "Kettles", "Paul's urns")
	want(t, got, ".view-tab strong", "3")
	want(t, follow(t, s.admin, got, ".view-filters .quiet"), "#view-second strong", "5")

	totals, err := s.Usage.Totals(t.Context(), "shop", 1)
	s.Check(err)
	for kind, name := range map[usage.Kind]string{usage.ViewPage: "p", usage.Query: "large"} {
		if !slices.ContainsFunc(totals, func(u usage.Total) bool { return u.Kind == kind && u.Name == name && u.Runs == 5 }) {
			t.Errorf("the %s did not run five times: %+v", kind, totals)
		}
	}
}

func TestAControlFailsOrIsHiddenByItself(t *testing.T) {
	s := newShop(t, storetest.SQLite)
	s.put(`"name": "costs", "type": "figure", "label": "Secret margin", "entity_type": "sale", "measures": ["sum(cost)"]`,
		`"name": "broken", "type": "figure", "entity_type": "sale", "filter": "urgent", "measures": ["count(*)"]`,
		`"name": "list", "type": "table", "entity_type": "sale", "props": ["name", "cost", "client_id.country"], "sort": ["cost desc"], "limit": 1`,
		`"name": "words", "type": "text", "text": "<p onclick=\"alert(1)\">Hello<script>alert(2)</script></p>"`)
	storetest.Exec(t, s.source, "ALTER TABLE sale DROP COLUMN urgent")
	got := s.admin.Get("/shop/pages/p").Want(200, "Secret margin", "Hello").Lacks("alert(")
	if len(find(t, got, "#view-broken .view-problem")) != 1 {
		t.Errorf("the admin is not told: %s", got.Text())
	}
	want(t, got, "#view-list tr", "Name|Cost|Client · Country", "Paul's urns|771.04|Norway")
	want(t, s.jane.Get("/shop/pages/p").Want(200).Lacks("Secret", "cost", "771", "view-broken"), "tr", "Name|Client · Country", "Kettles|Norway")
	s.jane.Get("/shop/pages/none").Want(404)
}

func TestATableOfGroups(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		s := newShop(t, engine)
		s.put(`"name": "g", "type": "table", "entity_type": "sale", "group_by": ["client_id"], "measures": ["count(*)", "sum(amount) as amount"]`)
		want(t, s.admin.Get("/shop/pages/p?g.client_id.from=1"), "tr", "Client|Count|Amount", "Alfa <b>|1|40.00", "Mira|1|900.00", "Zeta|2|1,300.50")
		want(t, s.admin.Get("/shop/pages/p?g.amount.from=901&g.sort=-count(*)"), "tbody tr", "Zeta|2|1,300.50")
	})
}

func TestCalendar(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		s := newShop(t, engine)
		s.put(`"name": "c", "type": "calendar", "entity_type": "sale", "property": "sold", "props": ["client_id"]`)
		s.addSales(301, "Bulk")
		got := s.admin.Get("/shop/pages/p").Want(200, "March 2026")
		if days := texts(t, got, "time"); len(days) != 42 || days[0] != "23 Mon 23 Feb 2026" {
			t.Errorf("the days are %q", days)
		}
		want(t, got, ".view-entry", "=1+1 Zeta", "Paul's urns Mira")
		want(t, got, ".view-more", "Show 301")
		follow(t, s.admin, got, ".view-more").Want(200, "5 Mar 2026", "1–25 of 301")

		// The last of January shows in February's first week, which does not make February busy.
		got = follow(t, s.admin, got, "#view-c.previous").Want(200, "There is nothing in this month.")
		want(t, got, ".view-entry", "Žluté cups Alfa <b>")
		want(t, got, ".view-prompt a", "Go to March 2026")
		want(t, s.admin.Get("/shop/pages/p?c.month=2031-07"), ".view-prompt a", "Go to March 2026")
		s.admin.Get("/shop/pages/p?c.month=9999-12&c.day=x").Want(200, "March 2026")
	})
}
