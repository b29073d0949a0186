package view_test

import (
	"regexp"
	"strings"
	"testing"

	"cellarer/docs"
	"cellarer/host/demo"
	"cellarer/host/web/webtest"
)

func TestTheManualsExamplesWork(t *testing.T) {
	manual, err := docs.Manual.ReadFile("view-pages.md")
	if err != nil {
		t.Fatal(err)
	}
	h := newDemo(t)
	agent, anna := h.Client("demo", "anna"), webtest.Visit(t, h, "anna")
	for _, block := range regexp.MustCompile("(?s)```(json|text)\n(.*?)```").FindAllStringSubmatch(string(manual), -1) {
		if block[1] == "json" {
			agent.Call("write_model", block[2])
			continue
		}
		for address := range strings.FieldsSeq(block[2]) {
			bare, _, _ := strings.Cut(address, "?")
			got := anna.Get(address).Want(200)
			if want(t, got, ".view-problem"); got.Text() == anna.Get(bare).Text() {
				t.Errorf("%s chooses nothing", address)
			}
		}
	}
	got := anna.Get("/demo/pages/trade")
	want(t, got, ".view-heading", "Paid so far", "Orders by month", "Large orders", "Top five customers", "Years by status", "Average order")
	want(t, got, "#view-orders thead tr", "Customer|Customer · Country|Status|Total")
	want(t, anna.Get("/demo/pages/work"), ".view-lane-head", "Lead 4", "Tasting 3", "Offer 3", "Won 2")
}

func TestNoPageOfTheDemoFailsForAnyOfItsUsers(t *testing.T) {
	h := newDemo(t)
	for i, user := range demo.Users() {
		visitor, opened := webtest.Visit(t, h, user.Name), 0
		visitor.Header.Set("Accept-Language", []string{"en", "cs", "et"}[i%3])
		for _, link := range find(t, visitor.Get("/demo/types/product").Want(200), "nav a") {
			if path := attribute(link, "href"); strings.HasPrefix(path, "/demo/") {
				want(t, visitor.Get(path).Want(200), ".view-problem")
				opened++
			}
		}
		if opened < 6 {
			t.Errorf("%s has only %d pages", user.Name, opened)
		}
	}
}
