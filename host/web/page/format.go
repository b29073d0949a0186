package page

import (
	"fmt"
	"html/template"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/message"
	"golang.org/x/text/number"
)

// numberMarks are taken from x/text, which itself writes only what fits a float64 or an int64.
type numberMarks struct{ minus, group, decimal string }

func (l *Locale) findMarks() numberMarks {
	sample := message.NewPrinter(l.Tag).Sprint(number.Decimal(-11222.5))
	minus, rest, _ := strings.Cut(sample, "11")
	group, rest, _ := strings.Cut(rest, "222")
	return numberMarks{minus, group, strings.TrimSuffix(rest, "5")}
}

// DecimalMark is what stands before a number's fraction.
func (l *Locale) DecimalMark() string { return l.marks().decimal }

// Number writes an integer, a float, or a decimal given as text, with every
// digit that it has. What is no such thing is written as it is, and nil as nothing.
func (l *Locale) Number(n any) string {
	var text string
	switch n := n.(type) {
	case nil:
		return ""
	case float64:
		text = strconv.FormatFloat(n, 'f', -1, 64)
	default:
		text = fmt.Sprint(n)
	}
	unsigned, negative := strings.CutPrefix(text, "-")
	whole, fraction, hasFraction := strings.Cut(unsigned, ".")
	if whole == "" || strings.Trim(whole+fraction, "0123456789") != "" {
		return text
	}
	var out strings.Builder
	marks := l.marks()
	if negative {
		out.WriteString(marks.minus)
	}
	for i := range len(whole) {
		if i > 0 && (len(whole)-i)%3 == 0 {
			out.WriteString(marks.group)
		}
		out.WriteByte(whole[i])
	}
	if hasFraction {
		out.WriteString(marks.decimal + fraction)
	}
	return out.String()
}

// calendars hold what x/text does not have.
var calendars = map[string]struct {
	date, clock      string
	months, weekdays []string
}{
	"en": {
		"2 Jan 2006", "15:04",
		strings.Fields("January February March April May June July August September October November December"), strings.Fields("Sun Mon Tue Wed Thu Fri Sat"),
	},
	"cs": {
		"2.\u00a01.\u00a02006", "15:04",
		strings.Fields("leden únor březen duben květen červen červenec srpen září říjen listopad prosinec"), strings.Fields("ne po út st čt pá so"),
	},
	"et": {
		"02.01.2006", "15:04",
		strings.Fields("jaanuar veebruar märts aprill mai juuni juuli august september oktoober november detsember"), strings.Fields("P E T K N R L"),
	},
}

// Date writes the day of t, in t's own zone.
func (l *Locale) Date(t time.Time) string { return t.Format(calendars[l.Lang].date) }

// DateTime writes t to the minute, in its own zone.
func (l *Locale) DateTime(t time.Time) string {
	return l.Date(t) + " " + t.Format(calendars[l.Lang].clock)
}

// Month returns a month's name as it stands by itself.
func (l *Locale) Month(m time.Month) string { return calendars[l.Lang].months[m-1] }

// Weekday returns a day's short name.
func (l *Locale) Weekday(d time.Weekday) string { return calendars[l.Lang].weekdays[d] }

// Moment writes an instant in UTC, which the kit's script turns into the browser's zone.
func (l *Locale) Moment(t time.Time) template.HTML {
	t = t.UTC()
	return template.HTML(`<time data-moment datetime="` + t.Format(time.RFC3339) + `">` + l.DateTime(t) + ` UTC</time>`)
}
