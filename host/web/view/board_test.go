package view_test

import (
	"net/url"
	"strings"
	"testing"

	"cellarer/host/store/storetest"
	"cellarer/host/web/webtest"
)

func move(visitor *webtest.Visitor, control, id, from, to string) *webtest.Answer {
	return visitor.Post("/shop/pages/p/move?kept=1", url.Values{"control": {control}, "id": {id}, "from": {from}, "to": {to}})
}

func TestABoardsColumns(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		s := newShop(t, engine)
		s.put(`"name": "stage", "type": "board", "entity_type": "sale", "property": "stage", "props": ["amount"], "limit": 1`,
			`"name": "client", "type": "board", "entity_type": "sale", "property": "client_id", "filter": "id != 2"`,
			`"name": "urgent", "type": "board", "entity_type": "sale", "property": "urgent"`)
		got := s.admin.Get("/shop/pages/p")
		want(t, got, "#view-stage .view-lane-head", "(none) 1", "Lead 2", "Bid 1", "Won 1", "Lost 0")
		want(t, got, "#view-stage dd", "1,200.50", "900.00", "40.00")
		want(t, s.admin.Get(`/shop/pages/p?stage."lead".skip=7`), "#view-stage .view-card-title", "Spoons", "=1+1", "Paul's urns", "Žluté cups")
		want(t, got, "#view-client .view-lane-head", "(none) 1", "Zeta 2", "Alfa <b> 0", "Mira 1")
		want(t, got, "#view-urgent .view-lane-head", "(none) 2", "No 2", "Yes 1")

		move(s.admin, "client", "4", "3", "2")
		move(s.admin, "urgent", "4", "null", "true")
		move(s.admin, "stage", "4", `"offer"`, "null")
		want(t, s.admin.Get("/shop/types/sale?id.is=4"), "tbody tr", "4|Paul's urns|Alfa <b>||900.00|771.04|2 Mar 2026|Yes")
	})
}

func TestAMoveIsAWriteLikeAnyOther(t *testing.T) {
	s := newShop(t, storetest.SQLite)
	s.put(`"name": "b", "type": "board", "entity_type": "sale", "property": "stage"`,
		`"name": "fixed", "type": "board", "entity_type": "sale", "property": "stage", "read_only": true`)
	s.agent.Call("write_model", `{"create": [{"kind": "script", "set": {"entity_type": "sale", "event": "before_save",
		"source": "if (entity.stage === 'lost') throw new Error('We never lose.')"}}]}`)

	moved := move(s.jane, "b", "1", `"lead"`, `"offer"`).Want(200).Lacks("not moved")
	if want(t, moved, "#view-fixed form"); moved.Path != "/shop/pages/p?kept=1" {
		t.Errorf("the move led to %s", moved.Path)
	}
	move(s.jane, "b", "1", `"lead"`, `"won"`).Want(200, "Someone else has moved it meanwhile.")
	move(s.jane, "b", "1", `"offer"`, `"lost"`).Want(200, "The card was not moved: We never lose.")
	move(s.jane, "b", "1", `"offer"`, `"dreamt"`).Want(200, "not moved", "dreamt")
	move(s.jane, "b", "1", `"offer"`, `{`).Want(200, "not moved")
	move(s.jane, "b", "4", `"offer"`, `"won"`).Want(200, "Nothing was found")
	move(s.jane, "none", "1", `"offer"`, `"won"`).Want(200, "no such part")
	last := move(s.jane, "fixed", "1", `"offer"`, `"won"`).Want(200, "You may not move")
	want(t, last, "#view-b .view-lane-head", "Lead 1", "Bid 1", "Won 1", "Lost 0")

	history := s.agent.Call("get_history", `{"type": "sale"}`)
	if strings.Count(history, `"op"`) != 1 || !strings.Contains(history, `"actor":"jane"`) || !strings.Contains(history, `"after":{"stage":"offer"}`) {
		t.Errorf("the history is %s", history)
	}
}
