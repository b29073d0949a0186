package view_test

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"cellarer/host/gate"
	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

func TestATypesTable(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		s := newShop(t, engine)
		want(t, s.jane.Get("/shop/types/sale").Lacks("771", "Cost", "urns"), "tr",
			"Id|Name|Client|Stage|Amount|Sold|Urgent",
			"1|Kettles|Zeta|Lead|1,200.50|10 Jan 2026|Yes",
			"2|Žluté cups|Alfa <b>|Won|40.00|31 Jan 2026|No",
			"3|=1+1|Zeta|Lead|100.00|2 Mar 2026|No")

		for query, ids := range map[string]string{
			"q=zlute":                                      "2",
			"name.has=ETT":                                 "1",
			"name.has=%25":                                 "",
			"stage.is=lead&amount.to=100":                  "3",
			"amount.from=100&amount.to=900":                "3 4",
			"sold.from=2026-01-31&sold.to=":                "2 3 4",
			"sold.to=2026-01-31":                           "1 2",
			"client_id.is=1":                               "1 3",
			"urgent.is=false":                              "2 3",
			"sort=-amount":                                 "1 4 3 2 5",
			"sort=stage&amount.from=0":                     "1 3 4 2",
			"sort=client_id&amount.from=0":                 "2 4 1 3",
			"size=2&skip=2":                                "3 4",
			"size=-1&skip=x":                               "1",
			"sort=" + url.QueryEscape("cost desc"):         "1 2 3 4 5",
			"name.is=" + url.QueryEscape("' or true or '"): "",
		} {
			got := s.admin.Get("/shop/types/sale?columns=id&" + query).Want(200)
			want(t, got, "tbody tr", strings.Fields(ids)...)
			want(t, got, ".view-problem")
		}

		// A hidden property is answered as one that does not exist.
		want(t, s.jane.Get("/shop/types/sale?columns=id&columns=cost&cost.from=771.02&sort=-cost"), "tr", "Id", "1", "2", "3")

		s.jane.Header.Set("Accept-Language", "cs")
		want(t, s.jane.Get("/shop/types/sale?columns=stage&columns=amount&columns=sold&size=1"), "tr", "Stage|Částka|Sold", "Zájem|1 200,50|10. 1. 2026")
	})
}

func TestABadFilterIsNamedAndCanBeRemoved(t *testing.T) {
	s := newShop(t, storetest.SQLite)
	for _, query := range []string{"amount.from=many", "sold.to=soon", "stage.is=dreamt", "urgent.is=perhaps", "client_id.is=nobody"} {
		_, value, _ := strings.Cut(query, "=")
		got := s.jane.Get("/shop/types/sale?columns=id&" + query).Want(200)
		if problems := texts(t, got, ".view-problem"); len(problems) != 1 || !strings.Contains(problems[0], "“"+value+"” is not a value of") {
			t.Errorf("%s: %q", query, problems)
		}
		want(t, follow(t, s.jane, got, ".view-chip"), "tbody tr", "1", "2", "3")
	}
}

func (s *shop) addSales(n int, name string) {
	storetest.Exec(s.t, s.source, fmt.Sprintf(`WITH RECURSIVE n (i) AS (SELECT 10 UNION ALL SELECT i + 1 FROM n WHERE i < 9 + %d)
		INSERT INTO client SELECT i, 'Client ' || i, 'Chile', 'jane' FROM n;
		INSERT INTO sale SELECT id, '%s', id, 'won', id, 1, '2026-03-05', true FROM client WHERE id >= 10`, n, name))
}

func TestPagingMeetsEveryRowOnce(t *testing.T) {
	s := newShop(t, storetest.SQLite)
	// So long that a page of 200 does not fit in one result.
	s.addSales(300, strings.Repeat("long ", 2000))
	seen, pages := map[string]bool{}, 1
	got := s.admin.Get("/shop/types/sale?size=200&sort=stage")
	for ; ; pages++ {
		for _, row := range texts(t, got, "tbody tr") {
			if seen[row] {
				t.Fatalf("twice: %.40s", row)
			}
			seen[row] = true
		}
		if got.Want(200, "of 305"); attribute(find(t, got, "#view-page-next")[0], "href") == "" {
			break
		}
		got = follow(t, s.admin, got, "#view-page-next")
	}
	if len(seen) != 305 || pages < 3 || pages > 5 {
		t.Errorf("%d rows on %d pages", len(seen), pages)
	}
	want(t, follow(t, s.admin, s.admin.Get("/shop/types/sale?skip=999&size=1&columns=id"), ".empty a"), "tbody tr", "1")
}

func TestALargeTableIsCountedOnRequest(t *testing.T) {
	s := newShop(t, storetest.SQLite)
	s.addSales(5100, "Bulk")
	got := s.jane.Get("/shop/types/sale?stage.is=won")
	want(t, got, "#view-page-range", "1–25 Count all")
	want(t, follow(t, s.jane, got, "#view-page-range a"), "#view-page-range", "1–25 of 5,101")
}

func TestMoreRowsAskNoMoreQueries(t *testing.T) {
	s := newShop(t, storetest.SQLite)
	s.put(`"name": "a", "type": "table", "entity_type": "sale", "limit": 100`,
		`"name": "b", "type": "table", "entity_type": "sale", "group_by": ["client_id"], "limit": 100`,
		`"name": "c", "type": "chart", "entity_type": "sale", "group_by": ["client_id"]`,
		`"name": "d", "type": "pivot", "entity_type": "sale", "group_by": ["client_id", "stage"]`,
		`"name": "e", "type": "board", "entity_type": "sale", "property": "stage", "props": ["client_id"], "limit": 100`,
		`"name": "f", "type": "calendar", "entity_type": "sale", "property": "sold", "props": ["client_id"]`)
	var queries atomic.Int64
	inner := *s.Gate
	var counting []gate.Operation
	for _, name := range []string{"get_navigation", "get_view_page", "get_app_type", "search_entities", "aggregate_entities", "get_entity"} {
		counting = append(counting, gate.Operation{Name: name, Needs: abi.DataRead, Run: func(ctx context.Context, call *gate.Call, args []byte) ([]byte, error) {
			queries.Add(1)
			return inner.Do(ctx, call, name, args)
		}})
	}
	*s.Gate = *gate.New(counting...)
	ask := func(path string, rows int) int64 {
		queries.Store(0)
		got := s.admin.Get(path).Want(200)
		if want(t, got, ".view-problem"); len(find(t, got, "tr")) < rows {
			t.Fatalf("%s shows too little: %s", path, got.Text())
		}
		return queries.Load()
	}
	page, table := ask("/shop/pages/p", 5), ask("/shop/types/sale?size=100", 5)
	s.addSales(90, "Bulk")
	if fullPage, fullTable := ask("/shop/pages/p", 300), ask("/shop/types/sale?size=100", 95); fullPage != page || fullTable != table || table == 0 {
		t.Errorf("a page asks %d and then %d times, a table %d and then %d times", page, fullPage, table, fullTable)
	}
}

func TestValuesThatAnotherProgramStoredBreakNothing(t *testing.T) {
	s := newShop(t, storetest.SQLite)
	s.put(`"name": "b", "type": "board", "entity_type": "sale", "property": "stage", "filter": "id < 3", "props": ["client_id"]`,
		`"name": "c", "type": "board", "entity_type": "sale", "property": "client_id"`,
		`"name": "x", "type": "pivot", "entity_type": "sale", "group_by": ["stage", "client_id"], "sort": ["stage"], "limit": 1`,
		`"type": "chart", "entity_type": "sale", "group_by": ["sold"], "measures": ["sum(amount)"]`,
		`"type": "calendar", "entity_type": "sale", "property": "sold"`)
	storetest.Exec(t, s.source, `PRAGMA foreign_keys = off;
		UPDATE sale SET client_id = '', stage = 'dreamt', amount = 'n/a', sold = 'soon' WHERE id = 1; UPDATE sale SET client_id = 99 WHERE id = 2`)
	want(t, s.admin.Get("/shop/types/sale?size=3"), "tbody tr",
		"1|Kettles||dreamt|n/a|771.01|soon|Yes", "2|Žluté cups|99|Won|40.00|771.02|31 Jan 2026|No", "3|=1+1|Zeta|Lead|100.00|771.03|2 Mar 2026|No")
	got := s.admin.Get("/shop/pages/p")
	want(t, got, ".view-problem")
	want(t, got, "#view-b .view-card-title", "Žluté cups", "Kettles")
	want(t, got, "#view-x tbody th", "dreamt")
	if cards := texts(t, got, "#view-c .view-card-title"); len(cards) != 5 {
		t.Errorf("the cards are %q", cards)
	}
}

func TestAnEmptyTableSaysWhatToDo(t *testing.T) {
	s := newShop(t, storetest.SQLite)
	s.jane.Get("/shop/types/sale?q=nothing").Want(200, "Nothing matches", "Start over")
	storetest.Exec(t, s.source, "DELETE FROM sale; DELETE FROM client")
	s.jane.Get("/shop/types/sale").Want(200, "Add the first one, or import a spreadsheet.")
	s.jane.Get("/shop/types/client").Want(200, "ask an admin").Lacks("client/new", "client/import")
}

func TestEveryTableOfChinookOpensSortsAndExports(t *testing.T) {
	s := newShop(t, storetest.SQLite)
	s.Attach("chinook", storetest.SQLite.Chinook(t), false)
	for _, name := range strings.Fields("Album Artist Customer Employee Genre Invoice InvoiceLine MediaType Playlist PlaylistTrack Track") {
		got := s.admin.Get("/chinook/types/" + name).Want(200)
		for _, heading := range find(t, got, "thead a") {
			if sorted := s.admin.Get(attribute(heading, "href")); len(find(t, sorted, "tbody tr")) < 5 {
				t.Errorf("%s: %s", sorted.Path, sorted.Text())
			}
		}
		follow(t, s.admin, got, ".view-export a").Want(200)
	}
	want(t, s.admin.Get("/chinook/types/Invoice?BillingCountry.has=czech&Total.from=10&sort=-Total&columns=InvoiceId&columns=CustomerId&columns=Total"),
		"tbody tr", "404|Helena Holý|25.86", "306|František Wichterlová|16.86")
}
