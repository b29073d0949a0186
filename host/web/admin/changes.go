package admin

import (
	"context"
	"encoding/json"
	"net/url"
	"time"

	"cellarer/host/exactjson"
	"cellarer/host/gate"
	"cellarer/host/web/page"
	"cellarer/sdk/abi"
)

// ask has the gate do an operation on the data, with the admin's own rights.
func (v *visit) ask(operation string, args, result any) error {
	encoded, err := json.Marshal(args)
	if err != nil {
		return err
	}
	all := []string{abi.AllTypes}
	call := &gate.Call{Caller: v.caller, Tool: "administration", Capabilities: abi.Capabilities{abi.DataRead: all, abi.DataWrite: all}}
	ctx, cancel := context.WithTimeout(v.Context(), v.CallTimeout)
	defer cancel()
	answer, err := v.Gate.Do(ctx, call, operation, encoded)
	if err != nil {
		return err
	}
	return exactjson.Decode(answer, result)
}

// history is a page of get_history.
type history struct {
	Entries []entry `json:"changes"`
	More    bool    `json:"more"`
	Cursor  string  `json:"next_cursor"`
}

func (v *visit) history(args abi.GetHistory, limit int) (*history, error) {
	args.Cursor, args.Limit = v.Query("cursor"), &limit
	var h history
	return &h, v.ask("get_history", args, &h)
}

// change is those entries of one change that a page has.
type change struct {
	Entries []entry
	Undone  bool
}

// shownEntries is how many of a change's entries the list names.
const shownEntries = 3

// First returns the entries that the list names.
func (c *change) First() []entry { return c.Entries[:min(len(c.Entries), shownEntries)] }

// Rest counts the others.
func (c *change) Rest() int { return len(c.Entries) - len(c.First()) }

// changesOf gathers entries, newest first, into their changes.
func changesOf(entries []entry) (changes []*change) {
	undone := map[string]bool{}
	for i, e := range entries {
		if i == 0 || e.ChangeID != entries[i-1].ChangeID {
			changes = append(changes, &change{Undone: undone[e.ChangeID]})
			if e.Undoes != "" && !undone[e.ChangeID] {
				undone[e.Undoes] = true
			}
		}
		last := changes[len(changes)-1]
		last.Entries = append(last.Entries, e)
	}
	return changes
}

type changesPage struct {
	Changes []*change
	Types   []string
	// Older leads on. Skip leads past a change that fills the page by itself.
	Older, Skip string
	// Recorded says that the database keeps a history, and Undoable that it takes writes now.
	Recorded, Undoable bool
}

// entriesAtOnce is large enough for most pages to show several changes.
const entriesAtOnce = 100

func (v *visit) changes() error {
	record, err := v.record()
	if err != nil {
		return err
	}
	editor, err := v.editor()
	if err != nil {
		return err
	}
	h, err := v.history(abi.GetHistory{Type: v.Query("type"), Actor: v.Query("actor"), Until: v.Query("until"), NewestFirst: true}, entriesAtOnce)
	if err != nil {
		return err
	}
	data := changesPage{Changes: changesOf(h.Entries), Recorded: record.Writable, Undoable: record.TakesWrites()}
	for _, t := range editor.Model.Types {
		data.Types = append(data.Types, t.Name)
	}
	if h.More {
		data.Older = v.withQuery(url.Values{"cursor": {h.Cursor}})
	}
	if h.More && len(data.Changes) == 1 {
		data.Skip = v.withQuery(url.Values{"cursor": nil, "until": {h.Entries[0].At.Add(-time.Microsecond).Format(time.RFC3339Nano)}})
	}
	return v.show("changes", "changes.html", v.T("Recent changes"), v.URL.Query(), data)
}

type changePage struct {
	Entries  []entry
	Next     string
	Undoable bool
}

func (v *visit) change() error {
	record, err := v.record()
	if err != nil {
		return err
	}
	h, err := v.history(abi.GetHistory{ChangeID: v.Var("change")}, pageSize)
	if err != nil {
		return err
	}
	if len(h.Entries) == 0 {
		return page.ErrNotFound
	}
	data := changePage{Entries: h.Entries, Undoable: record.TakesWrites()}
	if h.More {
		data.Next = v.withQuery(url.Values{"cursor": {h.Cursor}})
	}
	return v.show("changes", "change.html", v.T("Change by {0}", h.Entries[0].Actor), nil, data)
}

func (v *visit) undo() error {
	var written abi.Written
	err := v.ask("undo_change", abi.Undo{ChangeID: v.Var("change")}, &written)
	return v.Done(err, v.T("The change is undone."), v.path("changes"))
}
