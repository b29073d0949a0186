package main

import (
	"flag"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/rights"
	"cellarer/host/web/webtest"
	"cellarer/internal/testenv"
)

var pageOrders = flag.Int("orders", 1_000_000, "the size of the shop whose pages are measured")

// BenchmarkPages serves web pages over loopback, to an admin and to a member under a row rule.
func BenchmarkPages(b *testing.B) {
	s := newShop(*pageOrders)
	owned := s.byOwner[memberOwner]
	order := owned[len(owned)/2]
	customer := strconv.Itoa(int(s.orders[order-1].customer))
	pages := []struct{ name, path, shows string }{
		{"table", "orders", "1–25"},
		{"table_further_on", "orders?skip=" + strconv.Itoa(len(owned)/10), "Rows on a page"},
		{"table_newest_first", "orders?sort=-id", "1–25"},
		{"table_of_a_status", "orders?status.is=open", "1–25"},
		{"table_of_a_customer", "orders?sort=-ordered_on&customer_id.is=" + customer, "1–"},
		{"form", "orders/" + strconv.Itoa(order), "Customer "},
		{"form_with_grid", "customers/" + customer, "1–"},
		// These read every order.
		{"counted", "orders?count=1", "1–25 of "},
		{"sorted_without_index", "orders?sort=-total", "1–25"},
	}
	for _, name := range engineNames {
		b.Run(name, func(b *testing.B) {
			h := serveShop(b, name, s)
			for _, user := range []string{identity.Administrator, "member"} {
				visitor := webtest.Visit(b, h, user)
				for _, p := range pages {
					b.Run(strings.ToLower(user)+"/"+p.name, func(b *testing.B) {
						visitor.Get("/shop/types/"+p.path).Want(http.StatusOK, p.shows).Lacks("view-problem")
						for b.Loop() {
							if got := visitor.Get("/shop/types/" + p.path); got.Status != http.StatusOK {
								b.Fatal(got.Text())
							}
						}
					})
				}
			}
		})
	}
}

func serveShop(b *testing.B, engineName string, s *shop) *hosttest.Host {
	b.Helper()
	o := &options{cache: b.TempDir()}
	if engineName == postgresName {
		o.postgres = testenv.Postgres(b)
	}
	source := cloneShop(b, newEngine(engineName, o, b.TempDir()), s)
	h := hosttest.New(b)
	h.Attach("shop", source, true)
	h.AddMember(identity.Member{Database: "shop", Name: "member", Attrs: map[string]string{"employee": strconv.Itoa(memberOwner)}})
	const rule = "owner_id = $user.employee"
	for name, where := range map[string]string{"orders": rule, "customers": rule, "products": "", "employees": ""} {
		h.Grant("shop", rights.Grant{Type: name, To: "member", Can: rights.Read | rights.Update, Where: where})
	}
	return h
}
