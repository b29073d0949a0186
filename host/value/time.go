package value

import (
	"math"
	"strings"
	"time"
)

// Day is a day's length in microseconds, the unit in which times are compared.
const Day = 24 * 60 * 60 * 1_000_000

// Moment is a date or a date-time as a source spelled it.
type Moment struct {
	// Micros counts from 1970 in UTC. A time with no zone is taken as UTC.
	Micros int64
	// Offset is the zone's distance from UTC, in seconds.
	Offset            int32
	HasClock, HasZone bool
}

// wordyLayouts are the spellings that begin with something other than a year.
// Day and month between slashes are missing: [slashed] reads them.
var wordyLayouts = []string{"2.1.2006", "2. 1. 2006", "2 Jan 2006", "2 January 2006", "2-Jan-2006", "Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "Mon, 2 Jan 2006"}

// ParseMoment reads a date, with or without a time of day and a zone.
func ParseMoment(text string) (Moment, bool) {
	text = strings.TrimSpace(text)
	day, rest, ok := yearFirst(text)
	if !ok {
		if day, rest, ok = yearLast(text); !ok {
			return Moment{}, false
		}
	}
	if rest == "" {
		return Moment{Micros: day * Day}, InCalendar(day * Day)
	}
	if rest[0] != 'T' && rest[0] != ' ' {
		return Moment{}, false
	}
	moment, ok := parseClock(rest[1:])
	moment.Micros += day * Day
	return moment, ok && InCalendar(moment.Micros) && InCalendar(day*Day)
}

// digits reads a number of at least least and at most most digits.
func digits(text string, least, most int) (n int, rest string, ok bool) {
	i := 0
	for ; i < most && i < len(text) && text[i]-'0' <= 9; i++ {
		n = n*10 + int(text[i]-'0')
	}
	return n, text[i:], i >= least
}

// yearFirst is written out because a scan calls it for every row.
func yearFirst(text string) (day int64, rest string, ok bool) {
	year, rest, ok := digits(text, 4, 4)
	if !ok || rest == "" || rest[0] != '-' && rest[0] != '/' && rest[0] != '.' {
		return 0, "", false
	}
	separator := rest[0]
	month, rest, ok := digits(rest[1:], 1, 2)
	if !ok || rest == "" || rest[0] != separator {
		return 0, "", false
	}
	dayOfMonth, rest, _ := digits(rest[1:], 1, 2)
	day, ok = civilDay(year, month, dayOfMonth)
	return day, rest, ok
}

func yearLast(text string) (day int64, rest string, ok bool) {
	if len(text) < len("1.1.2006") || len(text) > 64 {
		return 0, "", false
	}
	date := text
	if colon := strings.IndexByte(text, ':'); colon > 0 {
		date = text[:max(0, strings.LastIndexByte(text[:colon], ' '))]
	}
	rest = text[len(date):]
	if len(date) < 4 || date[len(date)-4]-'0' > 9 {
		return 0, "", false
	}
	if strings.Count(date, "/") == 2 || strings.Count(date, "-") == 2 {
		if day, ok = slashed(strings.ReplaceAll(date, "-", "/")); ok {
			return day, rest, true
		}
	}
	for _, layout := range wordyLayouts {
		if t, err := time.Parse(layout, date); err == nil {
			return t.UnixMicro() / Day, rest, true
		}
	}
	return 0, "", false
}

// slashed reads 31/1/2021 and 1/31/2021, but not 1/2/2021, which is two days.
func slashed(date string) (int64, bool) {
	european, notEuropean := time.Parse("2/1/2006", date)
	american, notAmerican := time.Parse("1/2/2006", date)
	if notEuropean != nil {
		return american.UnixMicro() / Day, notAmerican == nil
	}
	return european.UnixMicro() / Day, notAmerican != nil || european.Equal(american)
}

func civilDay(year, month, day int) (int64, bool) {
	if year < 1 || month < 1 || month > 12 || day < 1 {
		return 0, false
	}
	if day > 28 && time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Day() != day {
		return 0, false
	}
	// Years are counted from March, so that a leap day is their last.
	const daysBefore1970 = 719_468
	if month -= 3; month < 0 {
		year, month = year-1, month+12
	}
	return int64(365*year + year/4 - year/100 + year/400 + (153*month+2)/5 + day - 1 - daysBefore1970), true
}

func parseClock(text string) (Moment, bool) {
	hour, rest, ok := digits(text, 1, 2)
	if !ok || !strings.HasPrefix(rest, ":") {
		return Moment{}, false
	}
	minute, rest, ok := digits(rest[1:], 2, 2)
	second, micros := 0, 0
	if ok && strings.HasPrefix(rest, ":") {
		second, rest, ok = digits(rest[1:], 2, 2)
		if strings.HasPrefix(rest, ".") {
			fraction := rest[1:]
			micros, rest, _ = digits(fraction, 0, 6)
			micros *= int(math.Pow10(6 - (len(fraction) - len(rest))))
			rest = strings.TrimLeft(rest, "0123456789")
		}
	}
	if len(rest) >= len("AM") && hour <= 12 {
		if half := strings.TrimSpace(rest); strings.EqualFold(half, "AM") {
			hour, rest = hour%12, ""
		} else if strings.EqualFold(half, "PM") {
			hour, rest = hour%12+12, ""
		}
	}
	moment := Moment{HasClock: true, HasZone: rest != ""}
	if ok && moment.HasZone {
		moment.Offset, ok = parseZone(strings.TrimSpace(rest))
	}
	moment.Micros = int64(hour*3600+minute*60+second-int(moment.Offset))*1_000_000 + int64(micros)
	return moment, ok && hour < 24 && minute < 60 && second < 60
}

// parseZone reads Z, UTC, +01, +0100 and +01:00, and skips a name after an offset.
func parseZone(text string) (int32, bool) {
	if text == "Z" || text == "UTC" || text == "GMT" {
		return 0, true
	}
	if text == "" || text[0] != '+' && text[0] != '-' {
		return 0, false
	}
	hours, rest, ok := digits(text[1:], 2, 2)
	minutes := 0
	if ok && rest != "" && rest[0] != ' ' {
		minutes, rest, ok = digits(strings.TrimPrefix(rest, ":"), 2, 2)
	}
	offset := int32(hours*3600 + minutes*60)
	if text[0] == '-' {
		offset = -offset
	}
	return offset, ok && hours < 16 && minutes < 60 && (rest == "" || rest[0] == ' ')
}

// AppendISO appends the moment in ISO 8601, in its own zone, as a date or a date-time.
func (m Moment) AppendISO(text []byte) []byte {
	t := time.UnixMicro(m.Micros + int64(m.Offset)*1_000_000).UTC()
	if !m.HasClock {
		return t.AppendFormat(text, time.DateOnly)
	}
	text = t.AppendFormat(text, time.RFC3339Nano)
	if m.HasZone && m.Offset == 0 {
		return text
	}
	if text = text[:len(text)-len("Z")]; m.HasZone {
		text = t.In(time.FixedZone("", int(m.Offset))).AppendFormat(text, "-07:00")
	}
	return text
}

// ISO returns the moment as [Moment.AppendISO] spells it.
func (m Moment) ISO() string { return string(m.AppendISO(nil)) }

// Date returns the start of the day that the moment has in its own zone.
func (m Moment) Date() int64 { return StartOfDay(m.Micros + int64(m.Offset)*1_000_000) }

// IsMidnight reports whether the moment is the start of a day in its own zone.
func (m Moment) IsMidnight() bool { return m.Date() == m.Micros+int64(m.Offset)*1_000_000 }
