package expr

import (
	"fmt"
	"time"

	"cellarer/host/model"
	"cellarer/host/value"
)

// daysOf returns the first and the last day of the day, month or year that a
// literal names, where it is compared with subject.
func daysOf(subject, literal Term) (first, last int64, ok bool) {
	var start string
	months := 1
	switch b := subject.bucket; {
	case !literal.constant || literal.isNull():
	case b == nil:
		day := value.StartOfDay(literal.literal.Int)
		return day, day, literal.isTime()
	case b.period == value.Year && literal.is(model.Integer):
		start, months = fmt.Sprintf("%04d-01-01", literal.literal.Int), 12
	case b.period == value.Month && literal.is(model.Text):
		start = literal.literal.Text + "-01"
	}
	t, err := time.Parse(time.DateOnly, start)
	return t.UnixMicro(), t.AddDate(0, months, -1).UnixMicro(), err == nil && t.Year() > 0
}

// reach returns a condition that an index can serve, on the time whose day or
// period is within the bounds. It admits at least the rows that they do.
func (q *Query) reach(subject Term, bounds []bound) string {
	column := subject.coarsens
	if column == nil || !column.bare || !column.property.Indexed {
		return True
	}
	var days []bound
	for _, b := range bounds {
		first, last, ok := daysOf(subject, b.term)
		if ok && b.operator[0] != '<' {
			days = append(days, bound{">=", q.constant(dateType, value.Integer(first))})
		}
		if ok && b.operator[0] != '>' {
			days = append(days, bound{"<=", q.constant(dateType, value.Integer(last))})
		}
	}
	if days == nil {
		return True
	}
	return q.compare(*column, true, days...)
}
