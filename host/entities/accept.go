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

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/store"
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
	case a.Design.Multilingual:
		return a.texts(given)
	case a.Type.Kind == model.JSON:
		return a.document(given)
	}
	switch given := given.(type) {
	case bool:
		if a.Type.Kind == model.Text {
			return a.spelled(fmt.Sprint(given))
		}
		if a.Type.Kind == model.Boolean || a.Type.Kind == model.Integer || a.Type.Kind == model.Any {
			return value.BoolLike(given, a.example), nil
		}
	case json.Number:
		if a.Type.Kind == model.Any {
			return a.number(string(given))
		}
		return a.spelled(string(given))
	case string:
		return a.spelled(given)
	}
	return a.refuse("", "takes a value of type %s", a.Type.Kind)
}

func (a acceptor) spelled(text string) (value.Value, *abi.Error) {
	if a.Design.Multilingual {
		return a.texts(text)
	}
	switch a.Type.Kind {
	case model.Integer, model.Decimal, model.Float:
		return a.number(text)
	case model.Date, model.DateTime:
		return a.time(text)
	case model.Binary:
		return a.binary(text)
	case model.Boolean:
		if truth, ok := value.Text(text).Truth(); ok {
			return value.BoolLike(truth, a.example), nil
		}
	case model.UUID:
		if id, ok := value.Text(strings.ToLower(text)).UUID(); ok && a.example.Class == value.ClassBlob {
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
	switch {
	case !utf8.ValidString(text) || strings.Contains(text, "\x00"):
		return a.refuse("", "cannot hold the character U+0000, or bytes that are not UTF-8")
	case strings.HasSuffix(text, cutMark):
		return a.refuse("read it whole with substr(), or change it with an expression in `set`", "was given a text that was cut to fit a result")
	case a.Length > 0 && len(text) > a.Length && utf8.RuneCountInString(text) > a.Length:
		return a.refuse("", "holds %d characters at most, and was given %d", a.Length, utf8.RuneCountInString(text))
	case a.Choices != nil && !slices.Contains(a.Choices, text):
		return value.Value{}, expr.NoChoice(a.Property, text)
	case a.dialect == store.SQLite && (a.Foreign || a.Type.Kind == model.JSON):
		if number := value.Text(text).Number(); !number.IsNull() && number.String() != text && a.Foreign || number.Class == value.ClassReal && len(text) > value.Digits+1 {
			return a.refuse("declare the column as TEXT", "is declared %s, so SQLite would store '%.40s' as %s", a.Native, text, number)
		}
	}
	return value.Text(text), nil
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

// Accept turns a value, as write_entities takes it, into what a property stores.
func Accept(p *model.Property, dialect store.Dialect, given any) (value.Value, *abi.Error) {
	v, refused := acceptor{Property: p, dialect: dialect}.accept(given)
	if refused != nil || v.IsNull() || !p.Design.Multilingual {
		return v, refused
	}
	return withLanguages(field{p, v}, value.Value{})
}
