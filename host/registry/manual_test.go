package registry_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"strings"
	"testing"

	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/outbound"
	"cellarer/host/store/storetest"
)

func TestTheManualsExample(t *testing.T) {
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer opensesame" {
			fmt.Fprintf(w, `{"invoices":[%s]}`, r.FormValue("list"))
		}
	}))
	defer service.Close()
	_, example, _ := strings.Cut(string(must(os.ReadFile("../../docs/plugins.md"))(t)), "```js\n")
	example, _, _ = strings.Cut(example, "```")

	h := hosttest.New(t)
	h.Attach("shop", storetest.SQLite.New(t, sales), false)
	h.Check(h.Allowances.Allow(t.Context(), operator, netip.MustParsePrefix("127.0.0.1/32")))
	client := h.Client("shop", identity.Administrator)
	for list, want := range map[string]string{`{%22id%22:1},{%22id%22:2}`: `"count":1`, ``: `"count":0`} {
		local := strings.NewReplacer("https://billing.example.com/overdue", service.URL+"?list="+list, "billing.example.com", "127.0.0.1")
		h.Install("shop", "billing.js", []byte(local.Replace(example)))
		must(h.Registry.SetSecret(t.Context(), operator, billingInShop, outbound.Secret{Name: "api_key", Value: "opensesame"}))(t)
		if got := client.Call("overdue_invoices", ""); !strings.Contains(got, want) {
			t.Errorf("got %s; want %s", got, want)
		}
	}
}
