package modelling

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"cellarer/host/database"
	"cellarer/host/entities"
	"cellarer/host/exactjson"
	"cellarer/host/model"
	"cellarer/host/richtext"
)

// Change is one entry of the model's history.
type Change struct {
	ChangeID string        `json:"change_id"`
	At       time.Time     `json:"at"`
	Actor    string        `json:"actor"`
	Via      Via           `json:"via"`
	Items    []ChangedItem `json:"items"`
	// MoreItems counts those that get_model has no room for.
	MoreItems int      `json:"more_items,omitempty"`
	DDL       []string `json:"ddl,omitempty"`
}

// Via is the program and the tool that made a change.
type Via struct {
	Client string `json:"client,omitempty"`
	Tool   string `json:"tool,omitempty"`
}

// ChangedItem is an item as it was written, and what its element had been.
type ChangedItem struct {
	Op     string          `json:"op"`
	Kind   model.PartKind  `json:"kind"`
	ID     string          `json:"id"`
	Set    json.RawMessage `json:"set,omitempty"`
	Before json.RawMessage `json:"before,omitempty"`
}

// record needs the view from before the change.
func (w *work) record(changeID, tool string, before *view) *Change {
	change := &Change{ChangeID: changeID, At: w.service.Now().UTC(), Actor: w.caller.User, Via: Via{w.caller.Client, tool}, DDL: w.ddl}
	for _, it := range w.items {
		changed := ChangedItem{Op: string(it.op), Kind: it.kind, ID: it.id}
		if it.op != opDelete {
			changed.Set = json.RawMessage(richtext.Describe(string(exactjson.Encode(it.set))))
		}
		if it.op != opCreate {
			changed.Before = before.settings(it.key())
		}
		change.Items = append(change.Items, changed)
	}
	return change
}

// summary names the first items, for the audit log.
func (w *work) summary() string {
	const named = 20
	var parts []string
	for _, it := range w.items[:min(named, len(w.items))] {
		parts = append(parts, fmt.Sprintf("%s %s %s", it.op, it.kind, it.id))
	}
	if len(w.items) > named {
		parts = append(parts, fmt.Sprintf("%d more", len(w.items)-named))
	}
	return strings.Join(parts, ", ")
}

// History is a page of the model's changes, newest first.
type History struct {
	Changes []*Change `json:"changes"`
	More
}

func history(ctx context.Context, db *database.Database, cursor string) (*History, error) {
	below, err := strconv.ParseInt(cursor, 10, 64)
	if cursor != "" && (err != nil || below < 1) {
		return nil, errCursor
	}
	const mostChanges = 50
	page, room := &History{Changes: []*Change{}}, roomForResult
	var unreadable error
	err = db.Remodellings(ctx, below, func(version int64, record json.RawMessage) bool {
		change := &Change{}
		if unreadable = json.Unmarshal(record, change); unreadable != nil {
			return false
		}
		shown := entities.Fitting(change.Items, roomForResult*3/4)
		change.Items, change.MoreItems, change.DDL = shown, len(change.Items)-len(shown), entities.Fitting(change.DDL, roomForResult/5)
		if room -= len(exactjson.Encode(change)); len(page.Changes) == mostChanges || room < 0 && len(page.Changes) > 0 {
			page.More = moreAt(strconv.FormatInt(version+1, 10))
			return false
		}
		page.Changes = append(page.Changes, change)
		return true
	})
	if unreadable != nil {
		return nil, unreadable
	}
	return page, err
}
