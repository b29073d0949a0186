package transfer

import (
	"regexp"
	"strconv"
	"strings"

	"cellarer/host/model"
	"cellarer/host/transfer/sheet"
	"cellarer/host/transfer/spelling"
)

var (
	marks  = []spelling.Mark{spelling.Point, spelling.Comma}
	orders = []spelling.Order{spelling.DayFirst, spelling.MonthFirst, spelling.YearFirst}
	// mayStartWithYear matches the one short spelling that is often written year first.
	mayStartWithYear = regexp.MustCompile(`^\d\d-\d\d-\d\d\b`)
)

// hopeless is the number of cells that are no number or date after which a
// column without any is no longer tried.
const hopeless = 1000

// The days of 1950 and 2050, as a spreadsheet counts them.
const firstLikelyDay, lastLikelyDay = "18264", "54789"

// profile is what the first reading saw of a column.
type profile struct {
	// filled counts the cells with text in them. Of those, texts are text by the
	// file's word, missing are such as N/A, and truths are such as yes.
	filled, texts, missing, truths int
	broken                         sighting
	numbers, dates                 evidence
	// shapes has the numbers' shape under each of marks.
	shapes                      [2]shape
	hasTime, hasZone, shortYear bool
	currency                    string
	otherCurrency               sighting
}

// shape is what a column's numbers need of a property.
type shape struct {
	// days counts the numbers that a spreadsheet would show as dates of our time.
	days                               int
	digits, scale                      int
	codeLike, exponent, fraction, huge bool
}

// evidence is what the cells say about the conventions of one sort of value.
type evidence struct {
	// fits counts the cells that some convention reads, and stray is the first that none does.
	fits  int
	stray sighting
	// against holds, for each convention, the first cell that only others read.
	against [3]sighting
	// open is the first cell that two conventions read differently.
	open sighting
}

// weigh takes a cell's value under each convention, empty where it has none.
func (e *evidence) weigh(seen sighting, readings []string) {
	read := ""
	for _, reading := range readings {
		if read == "" {
			read = reading
		} else if reading != "" && reading != read {
			e.open.keepFirst(seen)
		}
	}
	if read == "" {
		e.stray.keepFirst(seen)
		return
	}
	e.fits++
	for i, reading := range readings {
		if reading == "" {
			e.against[i].keepFirst(seen)
		}
	}
}

func (c *column) observe(seen sighting) {
	text := strings.TrimSpace(seen.cell.Text)
	if text == "" {
		return
	}
	c.filled++
	if seen.cell.Kind == sheet.Text {
		c.texts++
	}
	if seen.cell.Kind == sheet.Broken {
		c.broken.keepFirst(seen)
	}
	if spelling.IsMissing(text) {
		c.missing++
		return
	}
	isOpen := c.kind == model.Any || c.kind.IsNumber() || c.kind.IsTime()
	if !isOpen || c.filled-c.missing > hopeless && c.numbers.fits+c.dates.fits+c.truths == 0 {
		return
	}
	if _, ok := spelling.ParseBoolean(text); ok {
		c.truths++
	}
	c.observeNumber(seen, text)
	c.observeDate(seen, text)
}

func (c *column) observeNumber(seen sighting, text string) {
	var readings [2]string
	for i, mark := range marks {
		n, ok := parseNumber(seen.cell.Kind, text, mark)
		if !ok {
			continue
		}
		readings[i] = n.String()
		c.shapes[i].include(n)
		if c.currency == "" {
			c.currency = n.Currency
		} else if n.Currency != "" && n.Currency != c.currency {
			c.otherCurrency.keepFirst(seen)
		}
	}
	c.numbers.weigh(seen, readings[:])
}

// parseNumber reads a workbook's own numbers alike under any mark.
func parseNumber(kind sheet.Kind, text string, mark spelling.Mark) (spelling.Number, bool) {
	if kind == sheet.Number {
		mark = spelling.Point
	}
	return spelling.ParseNumber(text, mark)
}

func (s *shape) include(n spelling.Number) {
	s.digits, s.scale = max(s.digits, n.Digits()), max(s.scale, len(n.Fraction))
	if len(n.Whole) == len(firstLikelyDay) && firstLikelyDay <= n.Whole && n.Whole <= lastLikelyDay && !n.Negative {
		s.days++
	}
	s.codeLike = s.codeLike || n.CodeLike
	s.exponent = s.exponent || n.Exponent != ""
	s.fraction = s.fraction || strings.Trim(n.Fraction, "0") != ""
	if len(n.Whole) >= len("9223372036854775807") {
		_, err := strconv.ParseInt(n.String(), 10, 64)
		s.huge = s.huge || err != nil
	}
}

func (c *column) observeDate(seen sighting, text string) {
	var readings [3]string
	for i, order := range orders {
		date, ok := spelling.ParseDate(text, order)
		// 15/03/24 is not taken for a day in 2015 unless the option says so.
		if !ok || order == spelling.YearFirst && readings[0]+readings[1] != "" && !mayStartWithYear.MatchString(text) {
			continue
		}
		c.hasTime, c.hasZone, c.shortYear = c.hasTime || date.HasTime, c.hasZone || date.HasZone, c.shortYear || date.ShortYear
		if readings[i] = date.ISO; date.Fixed {
			readings = [3]string{date.ISO, date.ISO, date.ISO}
			break
		}
	}
	c.dates.weigh(seen, readings[:])
}
