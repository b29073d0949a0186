package entities

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cockroachdb/apd/v3"

	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/host/suggest"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// acceptor turns what a caller gives for a property into what is stored. It
// refuses whatever the source would cut, round or convert.
type acceptor struct {
	*model.Property

	dialect store.Dialect
	// example is a value that a SQLite column of times already holds.
	example value.Value
}

func (a acceptor) refuse(cure, format string, args ...any) (value.Value, *abi.Error) {
	return value.Value{}, invalid(cure, "`%s` %s", a.Name, fmt.Sprintf(format, args...))
}

// accept takes nil, a bool, a json.Number, a string, a list or an object.
func (a acceptor) accept(given any) (value.Value, *abi.Error) {
	switch {
	case given == nil:
		return value.Value{}, nil
	case a.Type.List:
		return a.list(given)
	case a.Type.Kind == model.JSON:
		return a.document(given)
	}
	switch given := given.(type) {
	case bool:
		if a.Type.Kind == model.Text {
			return a.spelled(fmt.Sprint(given))
		}
		if a.Type.Kind == model.Boolean || a.Type.Kind == model.Integer || a.Type.Kind == model.Any {
			return value.Bool(given), nil
		}
	case json.Number:
		if a.Type.Kind == model.Any {
			return value.Text(string(given)).Number(), nil
		}
		return a.spelled(string(given))
	case string:
		return a.spelled(given)
	}
	return a.refuse("", "takes a value of type %s", a.Type.Kind)
}

func (a acceptor) spelled(text string) (value.Value, *abi.Error) {
	switch a.Type.Kind {
	case model.Integer, model.Decimal, model.Float:
		return a.number(text)
	case model.Date, model.DateTime:
		return a.time(text)
	case model.Binary:
		return a.binary(text)
	case model.Boolean:
		if truth, ok := value.Text(text).Truth(); ok {
			return value.Bool(truth), nil
		}
	case model.UUID:
		if id, ok := value.Text(text).UUID(); ok && a.example.Class == value.ClassBlob {
			return value.Blob(string(id[:])), nil
		} else if ok {
			return value.Text(id.String()), nil
		}
	case model.Any, model.Text, model.JSON:
		return a.text(text)
	}
	return a.refuse("", "takes a value of type %s, and '%.40s' is none", a.Type.Kind, text)
}

func (a acceptor) text(text string) (value.Value, *abi.Error) {
	switch number := value.Text(text).Number(); {
	case !utf8.ValidString(text) || strings.Contains(text, "\x00"):
		return a.refuse("", "cannot hold the character U+0000, or bytes that are not UTF-8")
	case strings.HasSuffix(text, cutMark):
		return a.refuse("read it whole with substr(), or change it with an expression in `set`", "was given a text that was cut to fit a result")
	case a.Length > 0 && len(text) > a.Length && utf8.RuneCountInString(text) > a.Length:
		return a.refuse("", "holds %d characters at most, and was given %d", a.Length, utf8.RuneCountInString(text))
	case a.Choices != nil && !slices.Contains(a.Choices, text):
		_, err := a.refuse("the choices are "+shorten(strings.Join(a.Choices, ", "), 500), "has no choice '%.40s'", text)
		return value.Value{}, suggest.For(err, text, a.Choices)
	case a.Foreign && a.dialect == store.SQLite && !number.IsNull() && number.String() != text:
		return a.refuse("declare the column as TEXT", "is declared %s, so SQLite would store '%.40s' as %s", a.Native, text, number)
	}
	return value.Text(text), nil
}

// integerBits are the sizes of PostgreSQL's narrow integers.
var integerBits = map[string]int{"smallint": 16, "integer": 32}

func (a acceptor) number(text string) (value.Value, *abi.Error) {
	var number *apd.Decimal
	ok := len(text) <= 400
	if ok {
		number, ok = value.Text(text).Decimal()
	}
	if !ok || max(number.Exponent, -number.Exponent) > 400 {
		return a.refuse("write a number as 1234.5", "takes a number, and '%.40s' is none", text)
	}
	number.Reduce(number)
	places, whole := int(-number.Exponent), int(number.NumDigits())+int(number.Exponent)
	switch scale := a.scale(); {
	case a.Type.Kind == model.Integer:
		n, err := number.Int64()
		if bits := integerBits[strings.TrimSuffix(a.Native, "[]")]; err != nil || a.dialect == store.Postgres && bits > 0 && n>>(bits-1) != n>>63 {
			return a.refuse("", "takes a whole number that fits in %s, and %s does not", a.Native, text)
		}
		return value.Integer(n), nil
	case a.Type.Kind == model.Float:
		if x, err := number.Float64(); err == nil && !math.IsInf(x, 0) {
			return value.Real(x), nil
		}
		return a.refuse("", "cannot hold %s, which is too large", text)
	case scale != value.FreeScale && places > scale:
		return a.refuse("round it yourself", "has %d decimal places, and %s has %d", scale, text, places)
	case a.Length > 0 && whole > a.Length-max(scale, 0) && !number.IsZero():
		return a.refuse("", "has %d digits before the point, and %s has %d", a.Length-max(scale, 0), text, whole)
	case a.dialect == store.Postgres:
		return value.Text(number.Text('f')), nil
	}
	stored := value.Text(number.Text('f')).Number()
	if stored.Class != value.ClassInteger && number.NumDigits() > value.Digits || stored.IsNull() {
		return a.refuse("keep such numbers as text, or in PostgreSQL", "cannot hold %s: SQLite keeps %d digits", text, value.Digits)
	}
	return stored, nil
}

func (a acceptor) scale() int {
	if a.Native == "money" {
		return 2
	}
	return a.Type.Scale
}

// rounded rounds a computed number to a decimal's scale, and reports whether that changed it.
func (a acceptor) rounded(text string) (string, bool) {
	number, ok := value.Text(text).Decimal()
	if !ok || a.Type.Kind != model.Decimal || a.scale() == value.FreeScale {
		return text, false
	}
	halfUp := apd.BaseContext.WithPrecision(1000)
	halfUp.Rounding = apd.RoundHalfUp
	result, err := halfUp.Quantize(number, number, int32(-a.scale()))
	if err != nil {
		return text, false
	}
	return number.Text('f'), result.Inexact()
}

var (
	timePrecision = regexp.MustCompile(`^timestamp\((\d)\)`)
	beyondMicros  = regexp.MustCompile(`:\d\d\.\d{6}0*[1-9]`)
)

func (a acceptor) time(text string) (value.Value, *abi.Error) {
	moment, ok := value.ParseMoment(text)
	if !ok {
		return a.refuse("write it as 2021-01-31 or 2021-01-31T14:30:00", "takes a date, and '%.40s' is none", text)
	}
	if a.Type.Kind == model.Date {
		if !moment.IsMidnight() {
			return a.refuse("leave the time out", "is a date, and '%s' has a time of day", text)
		}
		moment = value.Moment{Micros: moment.Date()}
	} else {
		moment.HasClock = true
	}
	if strings.Contains(text, ".") {
		unit := int64(1)
		if precision := timePrecision.FindStringSubmatch(a.Native); precision != nil && a.dialect == store.Postgres {
			unit = int64(math.Pow10(6 - int(precision[1][0]-'0')))
		}
		if moment.Micros%unit != 0 || beyondMicros.MatchString(text) {
			return a.refuse("", "cannot keep the fraction of a second in '%s'", text)
		}
	}
	if a.dialect == store.Postgres {
		moment.Offset = 0 // a column with no zone would ignore it
		return value.Text(moment.ISO()), nil
	}
	return moment.Like(a.example), nil
}

func (a acceptor) binary(text string) (value.Value, *abi.Error) {
	decode, form := base64.StdEncoding.DecodeString, "base64"
	if a.Identifies() {
		decode, form, text = hex.DecodeString, "hexadecimal", strings.ReplaceAll(text, "-", "")
	}
	bytes, err := decode(text)
	if err != nil {
		return a.refuse("", "is binary, and takes its value in %s", form)
	}
	return value.Blob(string(bytes)), nil
}

// document also takes an object or a list that is given as its text.
func (a acceptor) document(given any) (value.Value, *abi.Error) {
	if text, ok := given.(string); ok && (json.Valid([]byte(text)) && strings.ContainsAny(strings.TrimSpace(text)[:1], "{[") || strings.HasSuffix(text, cutMark)) {
		return a.text(text)
	}
	return a.text(string(appendValue(nil, given)))
}

func (a acceptor) list(given any) (value.Value, *abi.Error) {
	items, ok := given.([]any)
	if text, isText := given.(string); isText {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		ok = decoder.Decode(&items) == nil
	}
	if !ok {
		return a.refuse("", "takes a list")
	}
	single := *a.Property
	single.Type.List = false
	values := make([]value.Value, len(items))
	for i, item := range items {
		var err *abi.Error
		if values[i], err = (acceptor{Property: &single, dialect: a.dialect}).accept(item); err != nil {
			return value.Value{}, err
		}
	}
	list, err := store.SpellList(values)
	if err != nil {
		return a.refuse("", "cannot hold this list")
	}
	return list, nil
}
