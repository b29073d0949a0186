package view

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"cellarer/host/model"
	"cellarer/host/web/page"
)

const monthLayout = "2006-01"

// shortMonths fit under a chart's axis.
var shortMonths = [...]string{
	page.Text("Jan {0}"), page.Text("Feb {0}"), page.Text("Mar {0}"), page.Text("Apr {0}"), page.Text("May {0}"), page.Text("Jun {0}"),
	page.Text("Jul {0}"), page.Text("Aug {0}"), page.Text("Sep {0}"), page.Text("Oct {0}"), page.Text("Nov {0}"), page.Text("Dec {0}"),
}

// period is a unit of the calendar, as its function spells it.
type period struct {
	spell func(time.Time) string
	// months and days lead from one to the next.
	months, days int
}

var periods = map[string]period{
	"year":    {func(t time.Time) string { return strconv.Itoa(t.Year()) }, 12, 0},
	"quarter": {func(t time.Time) string { return fmt.Sprintf("%04d-Q%d", t.Year(), (t.Month()+2)/3) }, 3, 0},
	"month":   {func(t time.Time) string { return t.Format(monthLayout) }, 1, 0},
	"week":    {spellWeek, 0, 7},
	"day":     {func(t time.Time) string { return t.Format(time.DateOnly) }, 0, 1},
}

func spellWeek(t time.Time) string {
	year, week := t.ISOWeek()
	return fmt.Sprintf("%04d-W%02d", year, week)
}

// isPeriod reports whether the values are units of the calendar that are longer than a day.
func (c *column) isPeriod() bool {
	_, is := periods[c.function]
	return is && c.function != "day"
}

// period returns the unit of the calendar that the column's values are.
func (c *column) period() (period, bool) {
	if c.is(model.DateType) && !c.isList() {
		return periods["day"], true
	}
	p, is := periods[c.function]
	return p, is
}

// between lists the periods from first to last, or none if they are more than most, or not periods.
func (p period) between(first, last string, most int) (all []string) {
	head, _, _ := strings.Cut(first, "-")
	year, err := strconv.Atoi(head)
	if err != nil {
		return nil
	}
	// A year's first week may begin in the year before.
	for t := time.Date(year-1, time.January, 1, 0, 0, 0, 0, time.UTC); len(all) < most; t = t.AddDate(0, p.months, p.days) {
		if spelt := p.spell(t); all != nil || spelt == first {
			if all = append(all, spelt); spelt == last {
				return all
			}
		} else if t.Year() > year+1 {
			break
		}
	}
	return nil
}

func (s *source) periodText(function, spelt string) string {
	year, part, _ := strings.Cut(spelt, "-")
	switch month, err := time.Parse(monthLayout, spelt); {
	case function == "month" && err == nil:
		return s.T(shortMonths[month.Month()-1], year)
	case function == "quarter" && part != "":
		return s.T("Q{0} {1}", strings.TrimPrefix(part, "Q"), year)
	}
	return spelt
}
