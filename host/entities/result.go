package entities

import (
	"cellarer/host/rights"
	"cellarer/sdk/abi"
)

const (
	// longestPreview is how many entities a dry run shows, and previewRoom in how many bytes.
	longestPreview, previewRoom = 10, 15_000
	// mostCreatedIDs is how many new entities' ids a result lists.
	mostCreatedIDs = 100
)

var errTooMany = abi.Errorf(abi.CodeLimit, "the call would change more than %d entities", MaxTouched).WithHint("split it into several")

// count adds an edit of an entity to the result.
func (w *writer) count(e *edit, latest *found, was, is image) error {
	r := w.result
	switch e.action {
	case rights.Create:
		if r.Created++; len(r.CreatedIDs) < mostCreatedIDs && !w.dryRun {
			r.CreatedIDs = append(r.CreatedIDs, latest.id())
		}
	case rights.Delete:
		r.Deleted++
	default:
		r.Updated++
	}
	if r.Created+r.Updated+r.Deleted > MaxTouched && !w.bulk && w.undoes == "" {
		return errTooMany
	}
	if w.dryRun && len(r.Preview) < longestPreview && w.journal.previewSize < previewRoom {
		// A property shows only if it does on both sides of the change.
		sight := []byte(latest.sight)
		for i := 0; e.before != nil && i < len(sight); i++ {
			sight[i] = min(sight[i], e.before.sight[i])
		}
		before, _ := reveal(w.view, e.t, was, string(sight), e.action == rights.Update)
		after, _ := reveal(w.view, e.t, is, string(sight), e.action == rights.Update)
		w.journal.previewSize += len(before) + len(after)
		r.Preview = append(r.Preview, abi.Revision{Op: e.action.String(), Type: e.t.Name, ID: latest.id(), Before: before, After: after})
	}
	return nil
}
