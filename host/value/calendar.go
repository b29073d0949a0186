package value

import (
	"fmt"
	"time"
)

// The first and the last day of the calendar, counted from 1970.
const firstDay, lastDay = -719_162, 2_932_896

// InCalendar reports whether a time lies in the years 1 to 9999.
func InCalendar(micros int64) bool { return micros >= firstDay*Day && micros < (lastDay+1)*Day }

// StartOfDay returns the midnight, in UTC, at or before a time.
func StartOfDay(micros int64) int64 { return micros - (micros%Day+Day)%Day }

// MaxShift is how far a time may be moved in one step, about a thousand years.
const MaxShift = 365_000 * Day

// Period is a stretch of the calendar that times are grouped by.
type Period int

// The periods.
const (
	Year Period = iota
	Quarter
	Month
	Week
)

// Of names the period that holds a time: 2021, '2021-Q1', '2021-01' or '2021-W05'.
func (p Period) Of(micros int64) Value {
	t := time.UnixMicro(micros).UTC()
	switch p {
	case Year:
		return Integer(int64(t.Year()))
	case Quarter:
		return Text(fmt.Sprintf("%04d-Q%d", t.Year(), (t.Month()+2)/3))
	case Month:
		return Text(t.Format("2006-01"))
	}
	year, week := t.ISOWeek()
	return Text(fmt.Sprintf("%04d-W%02d", year, week))
}

// AddMonths moves a time by months, to the last day of a month that is too short.
func AddMonths(micros int64, months int) int64 {
	t := time.UnixMicro(micros).UTC()
	moved := t.AddDate(0, months, 0)
	if moved.Day() != t.Day() {
		moved = moved.AddDate(0, 0, -moved.Day())
	}
	return moved.UnixMicro()
}
