package spelling

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// Order is the order of day, month and year in a date that does not show it.
type Order string

// The orders of a date.
const (
	DayFirst   Order = "dmy"
	MonthFirst Order = "mdy"
	YearFirst  Order = "ymd"
)

const (
	longestDate = 64
	// centuryPivot is POSIX's: 68 is 2068, and 69 is 1969.
	centuryPivot = 69
)

var (
	clockTime = regexp.MustCompile(`(?i)(?:T|,? +(?:at )?)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)? ?(?:([ap])\.?m\.?)? ?(?:(Z|UTC|GMT)?([-+]\d\d)(?::?(\d\d))?|(Z|UTC|GMT))?$`)
	// A numeric date has one kind of separator, or the East Asian ones.
	numericDate  = regexp.MustCompile(`^(\d{1,4})(?:-(\d\d?)-|/(\d\d?)/|\. ?(\d\d?)\. ?|[年년] ?(\d\d?)[月월] ?)(\d{1,4})[.日일]?$`)
	dayMonthName = regexp.MustCompile(`^(?:\pL+\.?, )?(\d\d?)(?:st|nd|rd|th|er|\.)?[-/ ]?(?:de |of )?(\pL+)\.?,?[-/ ]?(?:de )?(\d\d|\d{4})$`)
	monthNameDay = regexp.MustCompile(`^(?:\pL+\.?, )?(\pL+)\.?[-/ ](\d\d?)(?:st|nd|rd|th)?,?[-/ ](\d\d|\d{4})$`)
)

// Date is a day, perhaps with a time.
type Date struct {
	// ISO is the date in ISO 8601, with the time and the offset if it has them.
	ISO              string
	HasTime, HasZone bool
	// ShortYear says that the century was not written.
	ShortYear bool
	// Fixed says that every order reads the text alike.
	Fixed bool
}

// ParseDate reads a date, with or without a time. The order counts only where
// the text leaves it open: not with the year first in full, not with the month
// by its name, and not with dots, which no country uses with the month first.
func ParseDate(text string, order Order) (Date, bool) {
	if len(text) < len("1/2/24") || len(text) > longestDate || !mayHoldDigit(text) {
		return Date{}, false
	}
	if date, ok := parsePlainDate(text); ok {
		return date, true
	}
	// The patterns are slow, and most cells that come here are numbers.
	if first := strings.IndexFunc(text, isNoDigit); first == strings.LastIndexFunc(text, isNoDigit) && (first < 0 || text[first] < utf8.RuneSelf) {
		return Date{}, false
	}
	day, clock, ok := cutTime(fold(text))
	if !ok {
		return Date{}, false
	}
	y, m, d := splitDate(day, order)
	date := Date{HasTime: clock != "", HasZone: strings.ContainsAny(clock, "Z+-"), ShortYear: len(y) == 2, Fixed: len(y) == 4 && (strings.HasPrefix(day, y) || strings.Contains(strings.TrimSuffix(day, "."), "."))}
	year := atoi(y)
	if date.ShortYear {
		if year += 2000; year >= 2000+centuryPivot {
			year -= 100
		}
	}
	at := time.Date(year, time.Month(m), atoi(d), 0, 0, 0, 0, time.UTC)
	if len(y) != 2 && len(y) != 4 || year == 0 || len(d) > 2 || at.Day() != atoi(d) || int(at.Month()) != m {
		return Date{}, false
	}
	date.ISO = at.Format(time.DateOnly) + clock
	return date, true
}

// parsePlainDate reads the spellings that most files use, without a pattern.
func parsePlainDate(text string) (Date, bool) {
	text, isUTC := strings.CutSuffix(text, "Z")
	if isUTC && len(text) != len(time.DateTime) || text[4] != '-' || len(text) != len(time.DateOnly) && len(text) != len(time.DateTime) {
		return Date{}, false
	}
	at, err := time.Parse(time.DateTime[:len(text)], strings.Replace(text, "T", " ", 1))
	date := Date{ISO: text, HasTime: len(text) > len(time.DateOnly), HasZone: isUTC, Fixed: true}
	if date.HasTime {
		date.ISO = at.Format("2006-01-02T15:04:05")
	}
	if isUTC {
		date.ISO += "Z"
	}
	return date, err == nil && at.Year() > 0 && at.Nanosecond() == 0
}

// splitDate returns an empty year for what is no date.
func splitDate(text string, order Order) (year string, month int, day string) {
	if p := numericDate.FindStringSubmatch(text); p != nil {
		first, middle, last, dotted := p[1], p[2]+p[3]+p[4]+p[5], p[6], p[4] != ""
		switch {
		case len(first) == 4 || p[5] != "" || order == YearFirst && len(last) < 4:
			return first, atoi(middle), last
		case dotted && len(text) < len("01.02.24") && len(last) == 2:
			return "", 0, "" // 1.2.10 is a version.
		case dotted || order == DayFirst:
			return last, atoi(middle), first
		case order == MonthFirst:
			return last, atoi(first), middle
		}
	}
	if p := dayMonthName.FindStringSubmatch(text); p != nil {
		return p[3], monthNamed(p[2]), p[1]
	}
	if p := monthNameDay.FindStringSubmatch(text); p != nil {
		return p[3], monthNamed(p[1]), p[2]
	}
	return "", 0, ""
}

// cutTime takes the time off a date, and spells it as ISO 8601 does after the day.
func cutTime(text string) (day, clock string, ok bool) {
	if !strings.Contains(text, ":") {
		return text, "", true
	}
	p := clockTime.FindStringSubmatch(text)
	if p == nil {
		return "", "", false
	}
	hour, minute, second := atoi(p[1]), atoi(p[2]), atoi(p[3])
	ok = hour < 24 && minute < 60 && second < 60 && atoi(strings.TrimLeft(p[7], "+-")) < 16 && atoi(p[8]) < 60
	if half := strings.ToLower(p[5]); half != "" {
		ok = ok && hour >= 1 && hour <= 12
		if hour %= 12; half == "p" {
			hour += 12
		}
	}
	clock = fmt.Sprintf("T%02d:%02d:%02d", hour, minute, second)
	if fraction := strings.TrimRight(p[4], "0"); fraction != "" {
		clock += "." + fraction
	}
	switch {
	case atoi(p[7]) != 0 || atoi(p[8]) != 0:
		clock += fmt.Sprintf("%s:%02d", p[7], atoi(p[8]))
	case p[7] != "" || p[9] != "":
		clock += "Z"
	}
	return text[:len(text)-len(p[0])], clock, ok
}

// atoi reads digits that a pattern has matched, and gives zero for none.
func atoi(digits string) int {
	if digits == "" {
		return 0
	}
	n, _ := strconv.Atoi(digits)
	return n
}
