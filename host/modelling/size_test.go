package modelling_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"cellarer/host/modelling"
	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

// newLarge has 500 types of 20 properties each, in five apps.
func newLarge(t testing.TB, engine storetest.Engine) *office {
	o, call := newOffice(t, engine), &abi.WriteModel{}
	add := func(kind, set string, args ...any) {
		call.Create = append(call.Create, abi.Item{Kind: kind, Set: json.RawMessage(fmt.Sprintf(set, args...))})
	}
	for app := range 5 {
		add("app", `{"name":"app_%d"}`, app)
	}
	for i := range 500 {
		add("entity_type", `{"name":"type_%d","label":"Type %[1]d","app":"app_%d"}`, i, i%5)
		add("property", `{"entity_type":"type_%d","name":"parent","type":"reference","references":"type_%d"}`, i, i/2)
		for p := range 19 {
			add("property", `{"entity_type":"type_%d","name":"property_%d","label":"Property %[2]d","type":%q}`, i, p, []string{"text", "integer", "date"}[p%3])
		}
	}
	_, err := o.host.Modelling.Write(t.Context(), o.agent(), call)
	o.host.Check(err)
	return o
}

// pages follows a result's cursors.
func (o *office) pages(args abi.GetModel) (pages []string) {
	for {
		page := o.Call("get_model", encode(o.t, args))
		if pages = append(pages, page); len(page) > 50_000 {
			o.t.Errorf("a page of %+v has %d bytes", args, len(page))
		}
		if args.Cursor = decode[modelling.More](o.t, page).NextCursor; args.Cursor == "" {
			return pages
		}
	}
}

func TestALargeModelComesInPages(t *testing.T) {
	t.Parallel()
	o := newLarge(t, storetest.SQLite)
	types, forms, ids, tables := 0, 0, map[string]int{}, 0
	for _, page := range o.pages(abi.GetModel{}) {
		overview := decode[modelling.Overview](t, page)
		types, forms = types+len(overview.EntityTypes), forms+len(overview.Forms)
	}
	for _, page := range o.pages(abi.GetModel{App: "app_3"}) {
		for _, item := range decode[modelling.Inventory](t, page).Items {
			ids[item.Kind]++
		}
	}
	for _, page := range o.pages(abi.GetModel{View: "ddl"}) {
		tables += len(decode[modelling.Tables](t, page).DDL)
	}
	if types != 500 || forms != 500 || tables != 500 || ids["entity_type"] != 100 || ids["property"] != 2100 {
		t.Errorf("%d types, %d forms and %d tables; the app has %v", types, forms, tables, ids)
	}
	has(t, o.pages(abi.GetModel{View: "history"})[0], "more_items")

	cursor := decode[modelling.More](t, o.Call("get_model", `{"app":"app_3"}`)).NextCursor
	o.Call("rename", `{"kind":"app","id":"app_3","label":"Third"}`)
	if err := o.Fail("get_model", `{"app":"app_3","cursor":"`+cursor+`"}`); err.Code != abi.CodeConflict {
		t.Errorf("a cursor of an earlier model gave %v", err)
	}
}

func BenchmarkLargeModel(b *testing.B) {
	for _, engine := range []storetest.Engine{storetest.SQLite, storetest.Postgres} {
		b.Run(engine.Name, func(b *testing.B) {
			o, added := newLarge(b, engine), 0
			for _, read := range [][2]string{{"overview", ""}, {"inventory", `{"app":"app_3"}`}, {"used_by", `{"used_by":"type_7.property_1"}`}} {
				b.Run(read[0], func(b *testing.B) {
					o.Call("get_model", read[1])
					for b.Loop() {
						o.Call("get_model", read[1])
					}
				})
			}
			// Each call also reads the model that the one before has changed.
			b.Run("add a property", func(b *testing.B) {
				for b.Loop() {
					added++
					o.create(fmt.Sprintf(`{"kind":"property","set":{"entity_type":"type_%d","name":"added_%d","type":"text"}}`, added%500, added))
				}
			})
		})
	}
}
