package modelling

import (
	"cellarer/host/entities"
	"cellarer/host/exactjson"
	"cellarer/sdk/abi"
)

// result is that of a dry run if changeID is empty. Its lists share the room that the ids leave.
func (w *work) result(changeID string) *abi.ModelWritten {
	written := &abi.ModelWritten{ChangeID: changeID, DryRun: changeID == "", Written: len(w.items), IDs: map[string]string{}}
	room := roomForResult
	for _, it := range w.items {
		if w.temporary[it.given] != it {
			continue
		}
		if room -= len(exactjson.Encode([]string{it.given, it.id})) - 1; room < 0 {
			written.Truncated = true
			return written
		}
		written.IDs[it.given] = it.id
	}
	var urls, ddl []string
	for _, r := range w.design.Revisions() {
		if address := urlOf(w.caller, r.Key); r.Before == nil && address != "" && !written.DryRun {
			urls = append(urls, address)
		}
	}
	if written.DryRun {
		ddl = w.ddl
	}
	written.Affected = entities.Fitting(w.effects, room/2)
	written.URLs, written.DDL = entities.Fitting(urls, room/4), entities.Fitting(ddl, room-len(exactjson.Encode(written.Affected)))
	written.Truncated = len(written.URLs) < len(urls) || len(written.Affected) < len(w.effects) || len(written.DDL) < len(ddl)
	return written
}
