package audit

import (
	"net/netip"
	"time"
)

// maxDetailed is how many different events of one kind a batch holds in full.
const maxDetailed = 200

// crowd stands for the clients of events that were folded together.
const crowd = "(many)"

// batch gathers events, and counts the equal ones instead of repeating them.
//
// Past maxDetailed it leaves out the client and the address, which callers can
// vary without end. The other fields come from the catalog, so a flood fills
// bounded memory and still hides nothing of who called what.
type batch struct {
	events []Event
	index  map[Event]int
	counts map[Kind]int
}

func (b *batch) add(e Event) {
	if b.index == nil {
		b.index, b.counts = map[Event]int{}, map[Kind]int{}
	}
	if b.countAgain(e) {
		return
	}
	if b.counts[e.Kind] >= maxDetailed {
		e.Client, e.Address = crowd, netip.Addr{}
		if b.countAgain(e) {
			return
		}
	}
	b.counts[e.Kind]++
	b.index[sameness(e)] = len(b.events)
	b.events = append(b.events, e)
}

func (b *batch) countAgain(e Event) bool {
	i, ok := b.index[sameness(e)]
	if ok {
		b.events[i].Count += e.Count
	}
	return ok
}

func sameness(e Event) Event {
	e.At, e.Count = time.Time{}, 0
	return e
}
