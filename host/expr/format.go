package expr

import (
	"bytes"
	"encoding/hex"
	standard "encoding/json"
	"math"
	"strconv"
	"strings"

	"github.com/segmentio/encoding/json"

	"cellarer/host/model"
	"cellarer/host/richtext"
	"cellarer/host/value"
)

// Format writes cells of one type as JSON. A cell that is not of the type is
// written as what it is.
type Format struct {
	Type        model.Type
	approximate bool
	// identifies says that a binary value is a key, so it is spelled out.
	identifies bool
	// sizeOnly says that the cell of a binary value is its size.
	sizeOnly bool
	// neverNull says that null stands for the empty list.
	neverNull bool
}

// FormatOf returns the format of a property's stored values.
func FormatOf(p *model.Property) Format {
	return Format{Type: p.Type, identifies: p.Identifies(), neverNull: p.Type.List && p.Design.List}
}

// AppendString appends text as a JSON string.
func AppendString(text []byte, s string) []byte { return json.AppendEscape(text, s, 0) }

// Append appends a cell.
func (f Format) Append(text []byte, v value.Value) []byte {
	switch kind := f.Type.Kind; {
	case v.IsNull() && f.neverNull:
		return append(text, "[]"...)
	case v.IsNull():
		return append(text, "null"...)
	case f.Type.List:
		return f.appendList(text, v)
	case kind.IsNumber():
		return f.appendNumber(text, v)
	case kind == model.Boolean:
		if truth, ok := v.Truth(); ok {
			return strconv.AppendBool(text, truth)
		}
	case kind.IsTime():
		if moment, ok := v.Moment(); ok {
			if kind == model.Date && moment.IsMidnight() {
				moment.HasClock = false
			}
			return append(moment.AppendISO(append(text, '"')), '"')
		}
	case kind == model.UUID || kind == model.Binary && f.identifies && v.Class == value.ClassBlob:
		if id, ok := v.UUID(); ok {
			return AppendString(text, id.String())
		}
	case kind == model.JSON && v.Class == value.ClassText:
		if document := richtext.Describe(v.Text); standard.Valid([]byte(document)) {
			compact := bytes.NewBuffer(text)
			_ = standard.Compact(compact, []byte(strings.ToValidUTF8(document, "\uFFFD"))) // it is valid
			return compact.Bytes()
		}
	case kind == model.Text && v.IsNumber():
		return AppendString(text, v.String())
	}
	return f.appendAsStored(text, v)
}

func (f Format) appendAsStored(text []byte, v value.Value) []byte {
	switch {
	case v.Class == value.ClassText:
		return AppendString(text, richtext.Describe(v.Text))
	case v.Class == value.ClassBlob && f.identifies:
		return AppendString(text, hex.EncodeToString([]byte(v.Text)))
	case v.Class == value.ClassBlob:
		return appendBinary(text, int64(len(v.Text)))
	case f.sizeOnly:
		return appendBinary(text, v.Int)
	}
	return Format{Type: numberType}.appendNumber(text, v)
}

func appendBinary(text []byte, size int64) []byte {
	return append(strconv.AppendInt(append(text, `{"binary":true,"bytes":`...), size, 10), '}')
}

// exactInFloat is the integer up to which every JSON reader keeps all digits.
const exactInFloat = 1 << 53

func (f Format) appendNumber(text []byte, v value.Value) []byte {
	if v.Class == value.ClassText && f.approximate && v.Number().IsNumber() {
		v = v.Number()
	}
	switch {
	case v.Class == value.ClassInteger && max(v.Int, -v.Int) <= exactInFloat && v.Int != math.MinInt64:
		return strconv.AppendInt(text, v.Int, 10)
	case v.Class == value.ClassInteger:
		return AppendString(text, v.String())
	case v.Class == value.ClassReal:
		return f.appendReal(text, v.Real)
	case v.Class == value.ClassText && isPlainNumeral(v.Text):
		numeral := value.TrimNumeral(v.Text)
		if n := value.Text(numeral).Number(); n.Class == value.ClassInteger {
			return f.appendNumber(text, n)
		} else if n.String() == numeral && math.Abs(n.Real) <= exactInFloat {
			return append(text, numeral...)
		}
		return AppendString(text, numeral)
	}
	return f.appendAsStored(text, v)
}

// isPlainNumeral reports whether text is a number as PostgreSQL writes a numeric.
func isPlainNumeral(text string) bool {
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(text, "-"), ".")
	return whole != "" && strings.Trim(whole+fraction, "0123456789") == ""
}

func (f Format) appendReal(text []byte, x float64) []byte {
	switch {
	case math.IsNaN(x) || math.IsInf(x, 0):
		return AppendString(text, strings.NewReplacer("+Inf", "Infinity", "-Inf", "-Infinity").Replace(value.Real(x).String()))
	case f.Type.Kind == model.Decimal && f.Type.Scale != value.FreeScale:
		x = value.Round(x, f.Type.Scale)
	case f.Type.Kind == model.Decimal || f.approximate:
		x = value.Fit(x)
	}
	if size := math.Abs(x); size >= 1e21 || size < 1e-7 && size != 0 {
		return strconv.AppendFloat(text, x, 'e', -1, 64)
	}
	return strconv.AppendFloat(text, x+0, 'f', -1, 64) // adding zero turns -0 into 0
}

func (f Format) appendList(text []byte, list value.Value) []byte {
	items, sizes, ok := ParseList(list)
	if !ok {
		return f.appendAsStored(text, list)
	}
	f.Type.List, f.neverNull = false, false
	return f.appendItems(text, items, sizes)
}

func (f Format) appendItems(text []byte, items []value.Value, sizes []int) []byte {
	text = append(text, '[')
	for i := 0; len(sizes) > 0 && i < sizes[0]; i++ {
		if i > 0 {
			text = append(text, ',')
		}
		if width := len(items) / sizes[0]; len(sizes) > 1 {
			text = f.appendItems(text, items[i*width:][:width], sizes[1:])
		} else {
			text = f.Append(text, items[i])
		}
	}
	return append(text, ']')
}
