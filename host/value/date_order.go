package value

import (
	"regexp"
	"strconv"
)

// DateOrder is which of the day and the month comes first in a date such as 1/2/2021.
type DateOrder int

// The orders.
const (
	// NotInDoubt is the order of any other text.
	NotInDoubt DateOrder = iota
	EitherOrder
	DayFirst
	MonthFirst
)

var yearAtEnd = regexp.MustCompile(`^\s*(\d\d?)[/-](\d\d?)[/-](\d{4})\b`)

// DateOrderOf says what a text's own numbers tell of its order.
func DateOrderOf(text string) DateOrder {
	parts := yearAtEnd.FindStringSubmatch(text)
	if parts == nil {
		return NotInDoubt
	}
	first, _ := strconv.Atoi(parts[1])
	second, _ := strconv.Atoi(parts[2])
	switch _, isDate := ParseMoment(parts[0]); {
	case max(first, second) <= 12:
		return EitherOrder
	case !isDate:
		return NotInDoubt
	case first > 12:
		return DayFirst
	}
	return MonthFirst
}

// Settle respells, year first, a date that could be read in either order.
func (o DateOrder) Settle(v Value) Value {
	if v.Class != ClassText || DateOrderOf(v.Text) != EitherOrder {
		return v
	}
	if o == DayFirst {
		return Text(yearAtEnd.ReplaceAllString(v.Text, "$3-$2-$1"))
	}
	return Text(yearAtEnd.ReplaceAllString(v.Text, "$3-$1-$2"))
}
