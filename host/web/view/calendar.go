package view

import (
	"cmp"
	"html/template"
	"slices"
	"strings"
	"time"

	"cellarer/host/apps"
	"cellarer/host/model"
	"cellarer/host/web/screen"
)

const (
	week = 7
	// entriesInDay is how many a day shows before it leads to its list.
	entriesInDay = 3
	// mostEntries is how many a month reads. Its busiest days beyond that show only their number.
	mostEntries = 300
)

// calendar is a month of entities, by one of their dates.
type calendar struct {
	*source

	state state
	date  *column
	// day is the expression of an entity's day, and shown what an entry says beside its title.
	day   *column
	shown []*column
}

type calendarView struct {
	ID, Title             string
	Previous, Next, Today string
	Weekdays              []string
	Days                  []calendarDay
	// Empty says that the month has no entry. Nearest leads to one that has.
	Empty   bool
	Nearest *link
	// List is the table of the day that is open.
	List             template.HTML
	ListTitle, Close string
}

type calendarDay struct {
	Date, Spelt    string
	Number         int
	Outside, Today bool
	Entries        []entry
	// More is how many entries are only in the day's list.
	More      int
	List, New string
}

type entry struct{ Title, Clock, Detail, Address string }

func drawCalendar(s *source, control *apps.Control, own state, now time.Time) (_ template.HTML, err error) {
	c := &calendar{source: s, state: own}
	if c.date, err = s.own(control.Property); err != nil {
		return "", err
	}
	if c.shown, err = s.columns(s.Props); err != nil {
		return "", err
	}
	c.day = &column{key: "_day", source: "day(" + c.date.source + ")", named: true}
	month, err := time.Parse(monthLayout, own.get("month"))
	if err != nil || month.Year() < 2 || month.Year() > 9998 {
		month = time.Date(now.Year(), now.Month(), 1, 0, 0, 0, 0, time.UTC)
	}
	view := &calendarView{
		ID: own.id(""), Title: c.monthText(month), Today: own.rewound().without("month", "day").address(),
		Previous: c.at(month.AddDate(0, -1, 0)), Next: c.at(month.AddDate(0, 1, 0)),
	}
	if err := c.fill(view, month, now.Format(time.DateOnly)); err != nil {
		return "", err
	}
	if view.Empty {
		if view.Nearest, err = c.nearest(month); err != nil {
			return "", err
		}
	}
	if day, err := time.Parse(time.DateOnly, own.get("day")); err == nil {
		if err := c.list(view, day); err != nil {
			return "", err
		}
	}
	return s.HTML(Bundle, "calendar.html", view)
}

func (c *calendar) monthText(month time.Time) string {
	return c.Month(month.Month()) + " " + month.Format("2006")
}

func (c *calendar) at(month time.Time) string {
	return c.state.rewound().without("day").with("month", month.Format(monthLayout)).address()
}

// during returns the source of the entities from one day to another.
func (c *calendar) during(first, last time.Time) *source {
	s := c.fork()
	s.where(c.date.source + " between " + s.bind(first.Format(time.DateOnly)) + " and " + s.bind(last.Format(time.DateOnly)))
	return s
}

func (c *calendar) fill(view *calendarView, month time.Time, today string) error {
	// Weeks begin on Monday, as those of the function `week` do.
	monday := func(t time.Time) time.Time { return t.AddDate(0, 0, -(int(t.Weekday())+week-1)%week) }
	first, last := monday(month), monday(month.AddDate(0, 1, -1)).AddDate(0, 0, week-1)
	counts, entries, err := c.read(first, last)
	if err != nil {
		return err
	}
	view.Empty = true
	for t := first; !t.After(last); t = t.AddDate(0, 0, 1) {
		date := t.Format(time.DateOnly)
		day := calendarDay{
			Date: date, Spelt: c.Weekday(t.Weekday()) + " " + c.Date(t), Number: t.Day(), Outside: t.Month() != month.Month(), Today: date == today,
			Entries: entries[date], More: counts[date] - len(entries[date]),
		}
		if day.More > 0 {
			day.List = c.state.rewound().with("month", month.Format(monthLayout)).with("day", date).address()
		}
		if c.entityType.CanCreate && c.date.property.Creatable {
			day.New = c.NewPath(c.entityType.Name, map[string]any{c.date.name: date})
		}
		if len(view.Weekdays) < week {
			view.Weekdays = append(view.Weekdays, c.Weekday(t.Weekday()))
		}
		view.Days, view.Empty = append(view.Days, day), view.Empty && (day.Outside || counts[date] == 0)
	}
	return nil
}

// read counts each day's entities, and then reads those of the quieter days, so that one busy day does not crowd out the others.
func (c *calendar) read(first, last time.Time) (counts map[string]int, entries map[string][]entry, _ error) {
	count := c.countColumn()
	days, _, err := c.during(first, last).unordered().groups([]*column{c.day}, []*column{count}, 0, 6*week)
	if err != nil {
		return nil, nil, err
	}
	slices.SortStableFunc(days, func(a, b screen.Row) int { return cmp.Compare(wholeNumber(a[count.key]), wholeNumber(b[count.key])) })
	counts, entries = map[string]int{}, map[string][]entry{}
	quiet, total := 0, 0
	for _, day := range days {
		counts[screen.Spell(day[c.day.key])] = wholeNumber(day[count.key])
		if total += wholeNumber(day[count.key]); total <= mostEntries {
			quiet++
		}
	}
	if quiet == 0 {
		return counts, entries, nil
	}
	s := c.during(first, last)
	s.among(c.day, days[:quiet])
	s.Sort = append(slices.Clone(s.Sort), c.date.source)
	rows, _, err := s.entities(append(slices.Clone(c.shown), c.day, c.date), 0, mostEntries)
	if err != nil {
		return nil, nil, err
	}
	taken := map[string]int{}
	rows = slices.DeleteFunc(rows, func(row screen.Row) bool {
		day := screen.Spell(row[c.day.key])
		taken[day]++
		return taken[day] > entriesInDay
	})
	if err := s.learn(rows, c.shown...); err != nil {
		return nil, nil, err
	}
	for _, row := range rows {
		day := screen.Spell(row[c.day.key])
		entries[day] = append(entries[day], c.entry(row))
	}
	return counts, entries, nil
}

func (c *calendar) entry(row screen.Row) entry {
	e := entry{Title: titleOf(row), Address: c.EntityPath(c.entityType.Name, row.ID())}
	if _, clock, _ := strings.Cut(screen.Spell(row[c.date.key]), "T"); c.date.is(model.DateTimeType) && len(clock) >= len("15:04") && !strings.HasPrefix(clock, "00:00") {
		e.Clock = clock[:len("15:04")]
	}
	var details []string
	for _, column := range c.shown {
		if text := c.text(column, row[column.key]); text != "" && text != e.Title {
			details = append(details, text)
		}
	}
	e.Detail = strings.Join(details, " · ")
	return e
}

// nearest leads from an empty month to the next that has an entry, or else to the last.
func (c *calendar) nearest(month time.Time) (*link, error) {
	s := c.fork()
	next := &column{key: "next", source: "min(case when " + c.date.source + " >= " + s.bind(month.Format(time.DateOnly)) + " then " + c.day.source + " end)"}
	last := &column{key: "last", source: "max(" + c.day.source + ")"}
	found, err := s.total(next, last)
	if err != nil {
		return nil, err
	}
	for _, key := range []string{next.key, last.key} {
		if day, err := time.Parse(time.DateOnly, screen.Spell(found[key])); err == nil {
			return &link{Label: c.monthText(day), Address: c.at(day)}, nil
		}
	}
	return nil, nil
}

func (c *calendar) list(view *calendarView, day time.Time) (err error) {
	view.ListTitle, view.Close = c.Date(day), c.state.rewound().without("day").address()
	t := &table{source: c.during(day, day), state: c.state.of("list"), label: view.ListTitle}
	if t.Limit = nil; len(t.Props) > 0 {
		t.Sort, t.Props = unnamed(t.Sort, c.shown), append([]string{t.title()}, t.Props...)
	}
	view.List, err = t.draw()
	return err
}
