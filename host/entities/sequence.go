package entities

import (
	"fmt"

	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/host/value"
)

// advanceSequence moves a key's sequence past the keys that were given, as
// SQLite does by itself.
const advanceSequence = `SELECT setval(name, highest) FROM (SELECT pg_get_serial_sequence($1, $2) AS name) s, (SELECT max(%s) AS highest FROM %s) h
	WHERE CASE WHEN has_sequence_privilege(name, 'UPDATE') THEN highest > coalesce(pg_sequence_last_value(name::regclass), 0) END`

// keepSequence follows whether a new entity's key was given or is to come from
// its sequence. It is for admins only: one huge key would use up a sequence for everyone.
func (w *writer) keepSequence(key *model.Property, given bool) {
	switch {
	case w.Model.Dialect != store.Postgres || !w.Caller.Admin || w.dryRun:
	case given:
		put(&w.numbered, key, true)
	case w.numbered[key]:
		delete(w.numbered, key)
		t := key.Owner
		w.queue = append(w.queue, store.Statement{SQL: fmt.Sprintf(advanceSequence, key.Column, t.Table), Args: []value.Value{value.Text(t.Table), value.Text(key.Name)}})
	}
}

func (w *writer) advanceSequences() {
	for key := range w.numbered {
		w.keepSequence(key, false)
	}
}
