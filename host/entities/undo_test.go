package entities_test

import (
	"testing"

	"cellarer/host/store/storetest"
)

func TestUndoRefusesToOverwrite(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		d := newDesk(t, engine, deskShop)
		const nine = `{"op":"create","type":"customer","id":9,"values":{"name":"Nine"}}`
		d.play(
			deskStep{args: `{"op":"update","type":"customer","id":1,"values":{"name":"One"}}`, keep: "one"},
			deskStep{args: `{"op":"update","type":"customer","id":1,"values":{"name":"Two"}}`, keep: "two"},
			deskStep{args: `{"op":"update","type":"customer","id":1,"values":{"note":"apart"}}`},
			undoOf("one", "conflict: the change cannot be undone: `name` of customer 1 has since been changed; get_history"),
			deskStep{tool: "undo_change", args: `{"change_id":"@two","dry_run":true}`, want: `"before":{"name":"Two"},"after":{"name":"One"}`},
			undoOf("two", "").kept("back").leaves("SELECT name, note FROM customer WHERE id = 1", "One|apart"),
			undoOf("two", "conflict: "),
			undoOf("back", "").leaves("SELECT name FROM customer WHERE id = 1", "Two"),
			deskStep{tool: "undo_change", args: `{"change_id":"nonsense"}`, want: "not_found: …get_history gives the ids"},

			deskStep{args: nine, keep: "made"},
			deskStep{args: `{"op":"update","type":"invoice","id":2,"values":{"agent":9}}`, keep: "agent"},
			undoOf("made", "conflict: …entities of invoice have since come to refer to customer 9"),
			undoOf("agent", ""),
			deskStep{args: `{"op":"create","type":"invoice","values":{"customer":9}}`, keep: "sale"},
			undoOf("made", "conflict: …entities of invoice have since come to refer to customer 9"),
			undoOf("sale", ""),
			deskStep{tool: "write_attachment", args: `{"type":"customer","id":9,"name":"a.txt","text":"a"}`, keep: "file"},
			undoOf("made", "conflict: …has since been given a share or an attachment"),
			undoOf("file", "").kept("unfiled"),

			// The id goes to another entity with the same values.
			deskStep{args: `{"op":"delete","type":"customer","id":9}`, keep: "gone"},
			undoOf("made", "conflict: …customer 9 has since been deleted"),
			deskStep{args: nine, keep: "twin"},
			undoOf("gone", "conflict: …`id` must be unique"),
			undoOf("made", "conflict: …customer 9 has since been deleted"),
			undoOf("unfiled", "conflict: …customer 9 has since been deleted"),
			undoOf("twin", "").kept("untwin"),
			undoOf("untwin", "").kept("retwin"),
			undoOf("made", "conflict: …customer 9 has since been deleted"),
			undoOf("retwin", ""),
			undoOf("gone", ""),
			undoOf("made", `"deleted":1`),

			deskStep{args: `{"op":"delete","type":"invoice","id":2}`, keep: "unsold"},
			deskStep{args: `{"op":"delete","type":"customer","id":2}`},
			undoOf("unsold", "conflict: …`customer` refers to no customer").leaves("SELECT count(*) FROM invoice", "1"),
		)
		change := d.must("ann", "write_entities", `{"changes":[{"op":"update","type":"customer","id":3,"values":{"note":"n"}}]}`)
		undo := deskStep{tool: "undo_change", args: `{"change_id":"` + change + `"}`, want: "conflict: …`note` of customer 3 has since been changed"}
		storetest.Exec(t, d.location, "UPDATE customer SET note = 'by another program'")
		d.play(undo)
		storetest.Exec(t, d.location, "ALTER TABLE customer DROP COLUMN note")
		undo.want = "conflict: …the properties of customer have changed"
		d.play(undo)
	})
}
