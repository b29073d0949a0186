package sheet

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	// exactDigits is how many digits a spreadsheet shows of a number. Those beyond are binary noise.
	exactDigits = 15
	dayMillis   = 24 * 60 * 60 * 1000
	// Spreadsheets count a 29 February 1900, so only the days from 1 March on are counted from dayZero.
	firstTrueDay   = 61
	lastDay        = 2958465
	daysUntil1904  = 1462
	dateTimeLayout = "2006-01-02T15:04:05.999"
	textFormatID   = 49
)

var (
	dayZero = time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	// decoration is what a number format shows besides the value: quoted and
	// escaped text, padding, colours and locales. [h] is a part of the value.
	decoration = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^]hms][^]]*\]|\[magenta\]|general|;.*`)
	// zeroPadding matches the formats of codes, such as 00000 and 000\ 00.
	zeroPadding = regexp.MustCompile(`^0[0 -]*0$`)
)

// cellFormat is what a cell's number format says about its meaning.
type cellFormat struct {
	isText, hasDate, hasTime bool
	// padding is the pattern of a code with leading zeros.
	padding string
}

func (b *workbook) loadFormats(part string) error {
	if part == "" {
		return nil
	}
	type format struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		Custom []format `xml:"numFmts>numFmt"`
		Cells  []format `xml:"cellXfs>xf"`
	}
	if err := b.decode(part, &styles); err != nil {
		return err
	}
	custom := map[int]cellFormat{}
	for _, f := range styles.Custom {
		custom[f.ID] = parseFormat(f.Code)
	}
	for _, style := range styles.Cells {
		f, ok := custom[style.ID]
		if !ok {
			f = builtInFormat(style.ID)
		}
		b.formats = append(b.formats, f)
	}
	return nil
}

func (b *workbook) format(style string) cellFormat {
	if style == "" {
		style = "0"
	}
	if index, err := strconv.Atoi(style); err == nil && index >= 0 && index < len(b.formats) {
		return b.formats[index]
	}
	return cellFormat{}
}

// builtInFormat follows ECMA-376 part 1, 18.8.30. The ids from 27 on are East Asian.
func builtInFormat(id int) cellFormat {
	in := func(low, high int) bool { return low <= id && id <= high }
	return cellFormat{
		isText:  id == textFormatID,
		hasDate: in(14, 17) || id == 22 || in(27, 31) || in(34, 36) || in(50, 58),
		hasTime: in(18, 22) || in(32, 33) || in(45, 47),
	}
}

func parseFormat(code string) cellFormat {
	if pattern := strings.ReplaceAll(code, `\`, ""); zeroPadding.MatchString(pattern) {
		return cellFormat{padding: pattern}
	}
	code = decoration.ReplaceAllString(strings.ToLower(code), "")
	hasTime := strings.ContainsAny(code, "hs")
	// An m is a minute beside an hour or a second, and otherwise a month.
	return cellFormat{isText: code == "@", hasTime: hasTime, hasDate: strings.ContainsAny(code, "yd") || !hasTime && strings.Contains(code, "m")}
}

func (f cellFormat) text(text string) Cell {
	if f.isText {
		return Cell{Text, text}
	}
	return TypedCell(text)
}

func (f cellFormat) isoDate(text string) Cell {
	if day, clock, _ := strings.Cut(text, "T"); !f.hasTime && strings.Trim(clock, "0:.Z") == "" {
		return TypedCell(day)
	}
	return TypedCell(text)
}

func (f cellFormat) number(stored string, from1904 bool) (Cell, error) {
	value, err := strconv.ParseFloat(strings.TrimSpace(stored), 64)
	if err != nil || math.IsInf(value, 0) || math.IsNaN(value) {
		return Cell{}, damaged(fmt.Sprintf("a number is spelled %.40q", stored))
	}
	if f.hasDate || f.hasTime {
		return f.moment(value, from1904), nil
	}
	// Programs other than spreadsheets store long integers in full.
	if _, err := strconv.ParseInt(stored, 10, 64); err != nil {
		stored = plainNumber(value)
	}
	if f.padding != "" && strings.Trim(stored, "0123456789") == "" && value == math.Trunc(value) {
		return Cell{Text, pad(stored, f.padding)}, nil
	}
	return Cell{Number, stored}, nil
}

func plainNumber(value float64) string {
	shown, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', exactDigits, 64), 64)
	if size := math.Abs(shown); size >= 1e18 || size != 0 && size < 1e-9 {
		return strconv.FormatFloat(value, 'e', -1, 64)
	}
	return strconv.FormatFloat(shown, 'f', -1, 64)
}

// pad fills a pattern's zeros with digits, from the right.
func pad(digits, pattern string) string {
	code := []byte(pattern)
	for i := len(code) - 1; i >= 0 && digits != ""; i-- {
		if code[i] == '0' {
			code[i], digits = digits[len(digits)-1], digits[:len(digits)-1]
		}
	}
	return digits + string(code)
}

// SerialDate returns the date that a spreadsheet shows for a number of days.
func SerialDate(days float64) Cell { return cellFormat{hasDate: true}.moment(days, false) }

// moment reads a number of days as a date, a time of day or a duration.
func (f cellFormat) moment(days float64, from1904 bool) Cell {
	if days < 0 || days >= lastDay+1 {
		return Cell{Broken, "#####"}
	}
	millis := int64(math.Round(days * dayMillis))
	switch {
	case !f.hasDate:
		seconds := (millis + 500) / 1000
		return Cell{Text, fmt.Sprintf("%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)}
	case from1904:
		millis += daysUntil1904 * dayMillis
	case days < firstTrueDay-1:
		millis += dayMillis
	}
	at := time.UnixMilli(dayZero.UnixMilli() + millis).UTC()
	if !f.hasTime && millis%dayMillis == 0 {
		return Cell{Date, at.Format(time.DateOnly)}
	}
	return Cell{Date, at.Format(dateTimeLayout)}
}
