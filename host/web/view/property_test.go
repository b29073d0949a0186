package view_test

import (
	"strings"
	"testing"

	"cellarer/host/rights"
	"cellarer/host/store/storetest"
	"cellarer/host/web/webtest"
)

func TestEveryPropertyTypeIsShownSortedFilteredAndGrouped(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		s := newShop(t, engine)
		properties := []struct{ name, settings, value, shown, filter string }{
			{"word", `"type": "text", "multilingual": true`, `{"en": "Chair", "cs": "Židle"}`, "Židle", "has=židl"},
			{"Two words", `"type": "text", "list": true`, `["a", "b"]`, "a b", "has=b"},
			{"tags", `"type": "choice", "list": true, "choices": ["x", "y"]`, `["y"]`, "y", "is=y"},
			{"buyers", `"type": "reference", "list": true, "references": "client"`, `[1, 3]`, "Zeta , Mira", "is=3"},
			{"story", `"type": "richtext"`, `"<p>Once <b>upon</b></p>"`, "Once upon", "has=once"},
			{"ratio", `"type": "float"`, `0.125`, "0,125", "from=0.1"},
			{"at", `"type": "datetime"`, `"2026-03-02T14:30:00"`, "2. 3. 2026 14:30", "to=2026-03-02"},
			{"big", `"type": "integer"`, `"9007199254740993"`, "9 007 199 254 740 993", "from=9007199254740993"},
			{"half", `"type": "formula", "formula": "ratio / 2"`, "", "0,0625", "to=0.07"},
			{"serial", `"type": "counter", "format": "N-{00}"`, "", "N-01", "has=01"},
			{"extra", `"type": "json"`, `{"a": 1}`, `{"a":1}`, ""},
			{"scan", `"type": "file"`, `{"name": "a.txt", "text": "hi"}`, "a.txt", ""},
		}
		items, values := []string{`{"kind": "entity_type", "id": "$t", "set": {"name": "thing"}}`}, []string{}
		var controls []string
		for _, p := range properties {
			items = append(items, `{"kind": "property", "set": {"entity_type": "$t", "name": "`+p.name+`", `+p.settings+`}}`)
			if p.value != "" {
				values = append(values, `"`+p.name+`": `+p.value)
			}
			if p.filter != "" {
				controls = append(controls, `"type": "pivot", "entity_type": "thing", "limit": 1, "group_by": ["`+p.name+`", "id"]`)
			}
		}
		s.agent.Call("write_model", `{"create": [`+strings.Join(items, ",")+`]}`)
		s.agent.Call("write_entities", `{"changes": [{"op": "create", "type": "thing", "values": {`+strings.Join(values, ",")+`}}, {"op": "create", "type": "thing", "values": {}}]}`)
		s.put(controls...)
		s.admin.Header.Set("Accept-Language", "cs")
		for _, p := range properties {
			name := strings.ReplaceAll(p.name, " ", "+")
			query := "/shop/types/thing?columns=" + name + "&sort=" + name
			want(t, s.admin.Get(query+"&size=1"), "tbody tr", p.shown)
			if p.filter != "" {
				want(t, s.admin.Get(query+"&"+name+"."+p.filter), "tbody tr", p.shown)
			}
		}
		got := s.admin.Get("/shop/pages/p")
		want(t, got, ".view-problem")
		for i, row := range texts(t, got, "tbody tr") {
			if !strings.HasSuffix(row, "|1||1") {
				t.Errorf("by %s, the first group is %q", properties[i].name, row)
			}
		}
		upload(t, s.admin, "/shop/types/thing/import", s.admin.Get("/shop/types/thing/export?format=csv").Body).Want(200, "Aktualizuje se: 2.", "Židle")
	})
}

func TestAMaskedValueIsNotShownSortedFilteredOrExported(t *testing.T) {
	s := newShop(t, storetest.SQLite)
	s.Configure("shop", "anonymous=true")
	s.Grant("shop", rights.Grant{Type: "client", To: "public", Can: rights.Read, Mask: []string{"country"}})
	anyone := webtest.Visit(t, s.Host, "")
	want(t, anyone.Get("/shop/types/client?sort=country&country.has=cz").Lacks("Norway", "client/import"), "tbody tr",
		"1|Zeta|••••••|jane", "2|Alfa <b>|••••••|jane", "3|Mira|••••••|paul")
	anyone.Get("/shop/types/client/export?format=csv&columns=country&columns=name").Want(200, "Zeta").Lacks("Norway")
	anyone.Get("/shop/types/sale/export?format=csv").Lacks("Kettles")
}
