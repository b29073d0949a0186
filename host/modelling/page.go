package modelling

import (
	"fmt"

	"cellarer/host/entities"
	"cellarer/host/exactjson"
	"cellarer/sdk/abi"
)

// roomForResult leaves some of a result's characters for what surrounds its lists.
const roomForResult = entities.MaxResult - 2000

var errCursor = invalid("pass `next_cursor` as it was given, with the same arguments", "the cursor is not one of this view's")

// More says how to go on from a result that was cut.
type More struct {
	Truncated  bool   `json:"truncated,omitempty"`
	NextCursor string `json:"next_cursor,omitempty"`
}

func moreAt(cursor string) More { return More{true, cursor} }

// pager fills a result from several lists, which it counts through as one.
type pager struct {
	// version is the design's: positions mean nothing in another.
	version          int64
	skip, seen, room int
	more             More
}

func newPager(version int64, cursor string) (*pager, error) {
	p := &pager{version: version, room: roomForResult}
	if cursor == "" {
		return p, nil
	}
	if _, err := fmt.Sscanf(cursor, "%d.%d", &p.version, &p.skip); err != nil || p.skip < 0 {
		return nil, errCursor
	}
	if p.version != version {
		return nil, abi.Errorf(abi.CodeConflict, "the model has changed since that page").WithHint("begin again without `cursor`")
	}
	return p, nil
}

// take returns the part of a list that belongs on the page, which is never left empty.
func take[T any](p *pager, list []T) []T {
	taken := []T{}
	for _, v := range list {
		if p.more.Truncated {
			break
		}
		if p.seen >= p.skip {
			if p.room -= len(exactjson.Encode(v)) + 1; p.room < 0 && p.seen > p.skip {
				p.more = moreAt(fmt.Sprintf("%d.%d", p.version, p.seen))
				break
			}
			taken = append(taken, v)
		}
		p.seen++
	}
	return taken
}
