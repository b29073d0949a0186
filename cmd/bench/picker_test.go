package main

import (
	"net/http"
	"strconv"
	"testing"

	"cellarer/host/identity"
	"cellarer/host/web/webtest"
)

// BenchmarkPicker asks for the orders that a reference picker offers, with no text index.
func BenchmarkPicker(b *testing.B) {
	s := newShop(*pageOrders)
	searches := []struct{ name, text, shows string }{
		{"opened", "", `"more":true`},
		{"common_word", s.words[0], `"more":true`},
		{"id", strconv.Itoa(*pageOrders / 2), `"id":"` + strconv.Itoa(*pageOrders/2) + `"`},
		// This reads half of the orders.
		{"rare_word", s.words[vocabulary-1], `"choices":[`},
	}
	for _, name := range engineNames {
		b.Run(name, func(b *testing.B) {
			visitor := webtest.Visit(b, serveShop(b, name, s), identity.Administrator)
			for _, search := range searches {
				b.Run(search.name, func(b *testing.B) {
					for b.Loop() {
						visitor.Get("/shop/types/orders/choices?q="+search.text).Want(http.StatusOK, search.shows)
					}
				})
			}
		})
	}
}
