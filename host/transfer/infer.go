package transfer

import (
	"regexp"
	"slices"
	"strings"

	"cellarer/host/model"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

const (
	// floatDigits is how many digits it can take to spell a float.
	floatDigits = 17
	// A new decimal has room for cents even if no cell needs it yet.
	leastScale    = 2
	greatestScale = 9
)

// namesCode matches the headers of digits that nobody adds up.
var namesCode = regexp.MustCompile(`^(phone|telephone|telefon|tel|fax|zip|zipcode|postal|postalcode|postcode|psc|plz|ean|isbn|iban|barcode)$`)

// namesDate matches a word in the header of dates.
var namesDate = regexp.MustCompile(`^(.*date|.*datum|data|fecha|day|time|timestamp|at|on|since|until|due|born|birthday|deadline|created|updated|modified|added|issued|ordered|shipped|hired|expires)$`)

// inferSort settles whether a new column holds numbers, dates, truth values or
// text. A few odd cells among numbers or dates are more likely slips than text.
func (t *table) inferSort(c *column) error {
	values := c.filled - c.missing
	sort, seen, noun := model.Decimal, &c.numbers, "number"
	if c.dates.fits > c.numbers.fits {
		sort, seen, noun = model.Date, &c.dates, "date"
	}
	strays := values - seen.fits
	switch {
	case values == 0 || c.texts == c.filled:
		c.kind = model.Text
	case c.truths == values:
		c.kind = model.Boolean
	case sort == model.Decimal && c.holdsCodes():
		c.kind = model.Text
	case c.holdsDays() && slices.ContainsFunc(value.Words(c.header), namesDate.MatchString):
		return abi.Errorf(abi.CodeInvalid, "the numbers in `%s` look like dates that have lost their format", c.header).
			WithHint("pass --serial-dates %q to read them as dates, or --column-type %q to keep them", c.header, c.header+"=decimal")
	case strays == 0:
		c.kind = sort
	case seen.fits >= 3*strays || strays == 1 && seen.fits >= 2:
		return c.fault(seen.stray, "is no %s, but %d other cells there are", noun, seen.fits).
			WithHint("correct it, or pass --null %.60q if it means no value, %s to keep the column as text, or --first-row if the data starts below it",
				seen.stray.cell.Text, c.asText())
	default:
		c.kind = model.Text
	}
	return nil
}

// holdsCodes reports whether taking the cells for numbers would lose something.
func (c *column) holdsCodes() bool {
	isCode := func(s shape) bool { return s.codeLike || s.huge }
	namedSo := slices.ContainsFunc(value.Words(c.header), namesCode.MatchString) && !c.shapes[0].fraction && !c.shapes[1].fraction
	return namedSo || c.otherCurrency.row > 0 || slices.ContainsFunc(c.shapes[:], isCode)
}

// holdsDays reports whether every cell may be a date that has lost its format.
func (c *column) holdsDays() bool {
	return c.numbers.fits > 0 && max(c.shapes[0].days, c.shapes[1].days) == c.filled-c.missing
}

// narrow picks the type of an inferred column, once its spelling is known.
func (c *column) narrow() {
	if c.kind.IsTime() && c.hasTime {
		c.kind = model.DateTime
	}
	if !c.kind.IsNumber() {
		return
	}
	switch s := c.shape(); {
	case !s.exponent && !s.fraction && s.scale < leastScale:
		c.kind = model.Integer
	case !s.exponent && s.digits <= value.Digits && s.scale <= greatestScale:
		c.kind = model.Decimal
	case s.digits <= floatDigits && (s.exponent || s.scale > greatestScale):
		c.kind = model.Float
	default:
		c.kind = model.Text // No type of number holds it exactly on both engines.
	}
}

func (c *column) shape() shape { return c.shapes[slices.Index(marks, c.mark)] }

// settle decides each column's type and spelling, or says what is ambiguous.
func (t *table) settle() error {
	var inferred []*column
	for _, c := range t.columns {
		if c.broken.row > 0 && (c.kind == model.Text || !strings.EqualFold(c.broken.cell.Text, "#N/A")) {
			return c.brokenFault(c.broken)
		}
		if c.kind == model.Any {
			inferred = append(inferred, c)
			if err := t.inferSort(c); err != nil {
				return err
			}
		}
	}
	if err := t.settleSpellings(); err != nil {
		return err
	}
	for _, c := range inferred {
		c.narrow()
	}
	for _, c := range t.columns {
		if c.isNew && c.kind == model.Decimal {
			c.scale = max(leastScale, c.shape().scale)
		}
		t.noteAssumptions(c)
	}
	return nil
}

func (t *table) noteAssumptions(c *column) {
	if c.isNew && c.kind != model.Text && c.missing > 0 {
		t.note("%d cells such as N/A in `%s` are taken as empty", c.missing, c.header)
	}
	if c.isNew && c.kind == model.Integer && c.holdsDays() {
		t.note("`%s` is taken as numbers; if they are dates that have lost their format, pass --serial-dates", c.header)
	}
	if c.kind.IsNumber() && c.currency != "" {
		t.note("the currency %s in `%s` is left out", c.currency, c.header)
	}
	if c.kind.IsTime() && c.shortYear {
		t.note("two-digit years in `%s` are taken as 1969 to 2068", c.header)
	}
}
