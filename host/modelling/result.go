package modelling

import (
	"fmt"
	"net/url"
	"strings"
	"time"

	"cellarer/host/model"
	"cellarer/sdk/abi"
)

// result is that of a dry run if changeID is empty.
func (w *work) result(changeID string) *abi.ModelWritten {
	written := &abi.ModelWritten{ChangeID: changeID, DryRun: changeID == "", Written: len(w.items), IDs: map[string]string{}}
	for temporary, it := range w.temporary {
		written.IDs[temporary] = it.id
	}
	var urls []string
	for _, r := range w.design.Revisions() {
		if address := urlOf(w.caller.Database, r.Key); r.Before == nil && address != "" && !written.DryRun {
			urls = append(urls, address)
		}
	}
	const share = roomForResult / 3
	written.URLs, written.Affected = fitting(urls, share/4), fitting(w.effects, share)
	written.Truncated = len(written.URLs) < len(urls) || len(written.Affected) < len(w.effects)
	if written.DryRun {
		written.DDL = fitting(w.ddl, share)
		written.Truncated = written.Truncated || len(written.DDL) < len(w.ddl)
	}
	return written
}

// roomForResult leaves some of a result's 50,000 characters for what surrounds its lists.
const roomForResult = 48_000

// fitting returns the first of a list that fit in so many bytes of JSON.
func fitting[T any](list []T, room int) []T {
	for i, v := range list {
		if room -= len(encode(v)) + 1; room < 0 {
			return list[:i]
		}
	}
	return list
}

// urlOf returns the path at which people open a form or a view page.
func urlOf(database string, key model.PartKey) string {
	if segment := map[model.PartKind]string{model.FormKind: "forms", model.ViewPageKind: "pages"}[key.Kind]; segment != "" {
		return "/" + database + "/" + segment + "/" + url.PathEscape(key.ID)
	}
	return ""
}

// Change is one entry of the model's history.
type Change struct {
	ChangeID string    `json:"change_id"`
	At       time.Time `json:"at"`
}

func (w *work) record(changeID string, _ Agent) *Change { return &Change{changeID, w.service.Now()} }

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
