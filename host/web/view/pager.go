package view

import (
	"strconv"

	"cellarer/host/entities"
	"cellarer/host/expr"
	"cellarer/host/web/screen"
)

// mostCounted is the number of entities up to which counting them is too quick to notice.
const mostCounted = 5000

var pageSizes = []int{usualPage, 50, 100, largestPage}

// pager is the way from one page of rows to the next.
type pager struct {
	ID string
	// Range is the rows' numbers, and Total the number of all rows, if it is known.
	Range, Total string
	// Count is the address at which Total is worked out.
	Count                 string
	First, Previous, Next string
	Sizes                 []link
}

func newPager(s state, v *screen.Visit, skip, size, rows int, more bool) *pager {
	p := &pager{ID: s.id("page-"), Range: v.Number(skip+1) + "–" + v.Number(skip+rows)}
	s = s.without("count")
	if skip > size {
		p.First = s.skipping(0).address()
	}
	if skip > 0 {
		p.Previous = s.skipping(skip - size).address()
	}
	// A result may be cut short of size, so the next page begins after what this one shows.
	if more {
		p.Next = s.skipping(skip + rows).address()
	} else {
		p.Total = v.Number(skip + rows)
	}
	return p
}

func (p *pager) offerSizes(s state, current int) {
	if p.Next == "" && p.Previous == "" && current <= usualPage {
		return
	}
	for _, size := range pageSizes {
		text := strconv.Itoa(size)
		p.Sizes = append(p.Sizes, link{p.ID + text, text, s.rewound().with("size", text).address(), size == current})
	}
}

// count works out the number of rows, unless there are so many entities that
// the page would wait for it. The page's script then asks for it afterwards.
func (t *table) count(p *pager) error {
	if t.state.get("count") == "" && t.link == nil {
		counted, err := screen.Ask[entities.Counted](t.Visit, "count_entities", entities.Count{Type: t.entityType.Name, Most: mostCounted + 1})
		if err != nil {
			return err
		}
		if counted.Count > mostCounted {
			p.Count = t.state.with("count", "1").address()
			return nil
		}
	}
	search := t.search()
	search.Sort, search.Props, search.Limit = nil, []string{expr.IDName}, new(0)
	found, err := t.Search(search)
	if err == nil {
		p.Total = t.Number(found.Count)
	}
	return err
}
