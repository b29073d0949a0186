package insight_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"cellarer/host/entities"
	"cellarer/host/expr"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/insight"
	"cellarer/host/rights"
	"cellarer/host/store/storetest"
	"cellarer/host/usage"
	"cellarer/sdk/abi"
)

const shopSQL = `
CREATE TABLE customer (id integer PRIMARY KEY, name text, city text);
CREATE TABLE sale (id integer PRIMARY KEY, customer integer REFERENCES customer, owner integer, code text, paid boolean, day date NOT NULL, note text);
CREATE VIEW paid_sale AS SELECT id FROM sale WHERE paid;
INSERT INTO customer VALUES (1, 'Ann', 'Brno'), (2, 'Bob', 'Tartu');
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1200)
	INSERT INTO sale SELECT i, 1 + i % 2, i % 5, 'c' || i, i % 3 = 0, '2026-01-05', CASE WHEN i % 400 = 0 THEN 'Žlutý quince' ELSE 'plum' END FROM n`

type shop struct {
	*hosttest.Host
	t     *testing.T
	admin *hosttest.Client
}

func inShop(t *testing.T, test func(*testing.T, *shop)) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		h := hosttest.New(t)
		h.Attach("shop", engine.New(t, shopSQL), true)
		h.AddMember(identity.Member{Database: "shop", Name: "ann", Attrs: map[string]string{"employee": "0"}})
		test(t, &shop{h, t, h.Client("shop", identity.Administrator)})
	})
}

func (s *shop) insight(view string) (report insight.Report) {
	s.t.Helper()
	s.Check(json.Unmarshal([]byte(s.admin.Call("get_insight", `{"view":"`+view+`"}`)), &report))
	return report
}

// missing spells each advised index as type(properties).
func (s *shop) missing() (names []string) {
	s.t.Helper()
	for _, m := range s.insight("indexes").Missing {
		names = append(names, m.Type+"("+strings.Join(m.Properties, ",")+")")
	}
	return names
}

func (s *shop) applyFixes() {
	s.t.Helper()
	var fixes []insight.Fix
	for _, m := range s.insight("indexes").Missing {
		fixes = append(fixes, m.Fix)
	}
	arguments, err := json.Marshal(map[string]any{"create": fixes})
	s.Check(err)
	s.admin.Call("write_model", string(arguments))
	if left := s.missing(); left != nil {
		s.t.Errorf("after the fixes, these are missing: %v", left)
	}
}

// tellSlow tells of a read that took an hour, as no real one is sure to be slow.
func (s *shop) tellSlow(typeName string, read entities.SlowRead) {
	s.t.Helper()
	caller, err := s.Identity.Caller(s.t.Context(), "shop", "ann")
	s.Check(err)
	db, _, err := s.Databases.Of(s.t.Context(), caller)
	s.Check(err)
	snapshot, err := db.Now(s.t.Context())
	s.Check(err)
	read.Caller, read.Start = caller, time.Now().Add(-time.Hour)
	read.Row = expr.NewQuery(snapshot.Model, expr.Context{}).From(expr.Everything{}, snapshot.Model.Type(typeName, nil))
	insight.New(s.Databases, s.Usage).NoteSlowRead(s.t.Context(), read)
}

func TestUsageNamesTheQueryAndTheAnalysisItsFix(t *testing.T) {
	inShop(t, func(t *testing.T, s *shop) {
		s.admin.Call("write_model", `{"create":[{"kind":"query","set":{"name":"by_code","entity_type":"sale","filter":"code = :code and paid","params":[{"name":"code"}]}}]}`)
		const run = `{"name":"by_code","params":{"code":"c3"}}`
		before := s.admin.Call("run_query", run)
		s.admin.Call("run_query", run)
		if totals := s.insight("usage").Usage; !slices.ContainsFunc(totals, func(u usage.Total) bool { return u.Kind == usage.Query && u.Name == "by_code" && u.Runs == 2 }) ||
			!slices.ContainsFunc(totals, func(u usage.Total) bool { return u.Kind == usage.Tool && u.Name == "run_query" && u.LongestMS > 0 }) {
			t.Errorf("usage is %+v", totals)
		}
		if first := s.insight("indexes").Missing[0]; !strings.Contains(first.Reason, "`by_code`") || first.Entities != 1200 || !slices.Equal(first.Properties, []string{"code"}) {
			t.Errorf("the first advice is %+v", first)
		}
		s.applyFixes()
		if after := s.admin.Call("run_query", run); after != before || !strings.Contains(after, `"c3"`) {
			t.Errorf("the answer was %s, and is %s", before, after)
		}
	})
}

func TestWhichIndexesAreAdvised(t *testing.T) {
	inShop(t, func(t *testing.T, s *shop) {
		want := []string{"sale(customer)"}
		check := func(why string, more ...string) {
			t.Helper()
			want = append(want, more...)
			if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(s.missing()))); diff != "" {
				t.Errorf("%s: %s", why, diff)
			}
		}
		check("a reference")
		for _, filter := range []string{"id = 3 and code = 'x'", "paid = true", "code like 'x%'", "code != 'x'", "code = note", "length(code) = 2", "customer.city = 'Brno'"} {
			s.tellSlow("sale", entities.SlowRead{Filter: filter})
		}
		check("no index would help")
		s.Grant("shop", rights.Grant{Type: "customer", To: "ann", Can: rights.Read, Where: "name = $user.name or exists(sale where owner = $user.employee)"})
		check("a row rule", "customer(name)", "sale(owner)")
		s.tellSlow("sale", entities.SlowRead{Filter: "month(day) = '2026-01' and code in ('secret', :other)"})
		check("a slow read", "sale(code,day)")
		s.tellSlow("sale", entities.SlowRead{Query: "secret"})
		check("a slow text search", "sale(code,note)")
		if text := s.admin.Call("get_insight", `{"view":"indexes"}`); strings.Contains(text, "secret") {
			t.Errorf("a read's values were kept: %s", text)
		}
		s.applyFixes()
	})
}

func TestATextIndexChangesNoAnswerAndNoRight(t *testing.T) {
	inShop(t, func(t *testing.T, s *shop) {
		s.Grant("shop", rights.Grant{Type: "sale", To: "ann", Can: rights.Read, Where: "id < 1000", Hide: []string{"code"}})
		ann := s.Client("shop", "ann")
		answers := func() (all []string) {
			for _, client := range []*hosttest.Client{s.admin, ann} {
				for _, words := range []string{"zluty", "QUI zl", "c800", "c800 quince", "plum", "nothing"} {
					all = append(all, client.Call("search_entities", `{"type":"sale","limit":2,"query":"`+words+`"}`),
						client.Call("search_entities", `{"query":"`+words+`"}`),
						client.Call("aggregate_entities", `{"type":"sale","group_by":["paid"],"query":"`+words+`"}`))
				}
			}
			return all
		}
		before := answers()
		s.admin.Call("write_model", `{"create":[{"kind":"index","set":{"entity_type":"sale","text":true}}]}`)
		if diff := cmp.Diff(before, answers()); diff != "" || !strings.Contains(before[0], `"count":3`) {
			t.Errorf("the first answer is %s; with the index: %s", before[0], diff)
		}
		s.admin.Call("write_entities", `{"changes":[{"op":"update","type":"sale","filter":"id < 100","expect":99,"values":{"note":"medlar"}}]}`)
		for range 20 { // while the index is caught up
			if text := ann.Call("search_entities", `{"type":"sale","query":"medlar","limit":0}`); !strings.Contains(text, `"count":99`) {
				t.Fatalf("after a write: %s", text)
			}
		}
	})
}

func TestCountsAreForAdmins(t *testing.T) {
	inShop(t, func(t *testing.T, s *shop) {
		const want = `{"counts":[{"type":"customer","count":2},{"type":"paid_sale","count":400},{"type":"sale","count":1200}]}`
		if got := s.admin.Call("get_insight", `{"view":"counts"}`); got != want {
			t.Errorf("the counts are %s", got)
		}
		if slices.Contains(s.Client("shop", "ann").Tools(), "get_insight") {
			t.Error("a member is offered get_insight")
		}
		for _, arguments := range []string{`{"view":"count"}`, `{"view":"usage","days":31}`} {
			if err := s.admin.Fail("get_insight", arguments); err.Code != abi.CodeInvalid {
				t.Errorf("%s: %v", arguments, err)
			}
		}
	})
}

func TestALongListComesInParts(t *testing.T) {
	t.Parallel()
	h := hosttest.New(t)
	h.Create("shop")
	caller, err := h.Identity.Caller(t.Context(), "shop", identity.Administrator)
	h.Check(err)
	const forms = 900
	for i := range forms {
		h.Usage.Note(t.Context(), caller, usage.Form, fmt.Sprint("form_", i), time.Now())
	}
	service, seen := insight.New(h.Databases, h.Usage), map[string]bool{}
	for args, more := (&abi.GetInsight{}), true; more; {
		report, err := service.Get(t.Context(), caller, args)
		h.Check(err)
		text, err := json.Marshal(report)
		if h.Check(err); len(text) > entities.MaxResult {
			t.Fatalf("a part has %d characters", len(text))
		}
		for _, total := range report.Usage {
			seen[total.Name] = true
		}
		args.Skip, more = report.NextSkip, report.Truncated
	}
	if len(seen) != forms {
		t.Errorf("%d forms were listed", len(seen))
	}
}
