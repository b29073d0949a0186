package view_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/html"

	"cellarer/host"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/rights"
	"cellarer/host/server"
	"cellarer/host/store/storetest"
	"cellarer/host/web/webtest"
)

const shopSQL = `
CREATE TABLE client (id integer PRIMARY KEY, name text NOT NULL, country text, seller text);
CREATE TABLE sale (id integer PRIMARY KEY, name text NOT NULL, client_id integer REFERENCES client, stage text,
  amount numeric(10,2), cost numeric(10,2), sold date, urgent boolean);
INSERT INTO client VALUES (1, 'Zeta', 'Norway', 'jane'), (2, 'Alfa <b>', 'Czechia', 'jane'), (3, 'Mira', 'Norway', 'paul');
INSERT INTO sale VALUES
  (1, 'Kettles', 1, 'lead', 1200.50, 771.01, '2026-01-10', true),
  (2, 'Žluté cups', 2, 'won', 40, 771.02, '2026-01-31', false),
  (3, '=1+1', 1, 'lead', 100, 771.03, '2026-03-02', false),
  (4, 'Paul''s urns', 3, 'offer', 900, 771.04, '2026-03-02', NULL),
  (5, 'Spoons', NULL, NULL, NULL, NULL, NULL, NULL);`

const shopDesign = `{"update": [
  {"kind": "property", "id": "sale.amount", "set": {"label": {"en": "Amount", "cs": "Částka"}}},
  {"kind": "property", "id": "sale.stage", "set": {"type": "choice", "choices": [
    {"value": "lead", "label": {"en": "Lead", "cs": "Zájem"}}, {"value": "offer", "label": "Bid"}, {"value": "won", "label": "Won"}, {"value": "lost", "label": "Lost"}]}}],
 "create": [{"kind": "view_page", "set": {"name": "p"}}]}`

func today() time.Time { return time.Date(2026, 3, 18, 9, 0, 0, 0, time.UTC) }

// shop is a small database. Jane may read and change her own clients' sales, without their cost.
type shop struct {
	*hosttest.Host

	t           *testing.T
	source      string
	agent       *hosttest.Client
	admin, jane *webtest.Visitor
}

func newShop(t *testing.T, engine storetest.Engine) *shop {
	t.Helper()
	h := hosttest.Start(t, host.Options{Now: today}, server.HTTPOptions{})
	s := &shop{Host: h, t: t, source: engine.New(t, shopSQL)}
	h.Attach("shop", s.source, true)
	h.AddMember(identity.Member{Database: "shop", Name: "jane"})
	h.Grant("shop", rights.Grant{Type: "client", To: "jane", Can: rights.Read, Where: "seller = $user.name"})
	h.Grant("shop", rights.Grant{Type: "sale", To: "jane", Can: rights.Read | rights.Create | rights.Update, Where: "client_id.seller = $user.name", Hide: []string{"cost"}})
	s.agent, s.admin, s.jane = h.Client("shop", identity.Administrator), webtest.Visit(t, h, identity.Administrator), webtest.Visit(t, h, "jane")
	s.agent.Call("write_model", shopDesign)
	return s
}

// put adds controls to the page p. Each is given as the members of its set.
func (s *shop) put(controls ...string) {
	s.t.Helper()
	for i, c := range controls {
		controls[i] = `{"kind": "control", "set": {"view_page": "p", ` + c + `}}`
	}
	s.agent.Call("write_model", `{"create": [`+strings.Join(controls, ",")+`]}`)
}

func newDemo(t *testing.T) *hosttest.Host {
	t.Helper()
	h := hosttest.Start(t, host.Options{Now: today}, server.HTTPOptions{})
	_, err := h.OpenDemo(t.Context())
	h.Check(err)
	return h
}

// find returns the elements that a path leads to. Each of its steps is a tag, a .class or an #id.
func find(t *testing.T, answer *webtest.Answer, path string) []*html.Node {
	t.Helper()
	document, err := html.Parse(strings.NewReader(answer.Body))
	if err != nil {
		t.Fatal(err)
	}
	found := []*html.Node{document}
	for step := range strings.FieldsSeq(path) {
		var next []*html.Node
		for _, above := range found {
			for n := range above.Descendants() {
				isClass := step[0] == '.' && slices.Contains(strings.Fields(attribute(n, "class")), step[1:])
				if n.Type == html.ElementNode && (n.Data == step || "#"+attribute(n, "id") == step || isClass) {
					next = append(next, n)
				}
			}
		}
		found = next
	}
	return found
}

func attribute(n *html.Node, name string) string {
	if i := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name }); i >= 0 {
		return n.Attr[i].Val
	}
	return ""
}

// textOf parts a row's cells with |, and leaves out the one that opens it.
func textOf(n *html.Node) string {
	var parts []string
	if n.Data == "tr" {
		for cell := range n.ChildNodes() {
			if cell.Type == html.ElementNode && attribute(cell, "class") != "view-open" {
				parts = append(parts, textOf(cell))
			}
		}
		return strings.Join(parts, "|")
	}
	for text := range n.Descendants() {
		if text.Type == html.TextNode {
			parts = append(parts, strings.Fields(text.Data)...)
		}
	}
	return strings.Join(parts, " ")
}

func texts(t *testing.T, answer *webtest.Answer, path string) (all []string) {
	t.Helper()
	for _, n := range find(t, answer, path) {
		all = append(all, textOf(n))
	}
	return all
}

func want(t *testing.T, answer *webtest.Answer, path string, wanted ...string) {
	t.Helper()
	if got := texts(t, answer, path); !slices.Equal(got, wanted) {
		t.Errorf("%s, %s:\n got %q\nwant %q\nproblems %q", answer.Path, path, got, wanted, texts(t, answer, ".view-problem"))
	}
}

// follow opens the first link at a path.
func follow(t *testing.T, visitor *webtest.Visitor, answer *webtest.Answer, path string) *webtest.Answer {
	t.Helper()
	links := find(t, answer, path)
	if len(links) == 0 || attribute(links[0], "href") == "" {
		t.Fatalf("%s has no link %s: %s", answer.Path, path, answer.Text())
	}
	return visitor.Get(attribute(links[0], "href"))
}
