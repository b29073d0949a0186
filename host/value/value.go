package value

import (
	"cmp"
	"encoding/binary"
	"math"
	"strings"
)

// Class is how a value is stored. The order is SQLite's sort order.
type Class uint8

// The storage classes.
const (
	ClassNull Class = iota
	ClassInteger
	ClassReal
	ClassText
	ClassBlob
)

// Value is one cell, or one argument of a statement. The zero Value is null.
// It is too large for the compiler to keep in registers, so what runs for every
// row of a scan reads its fields instead of calling methods on copies.
type Value struct {
	Class Class
	Int   int64
	Real  float64
	// Text also holds the bytes of a blob.
	Text string
}

// Integer returns an integer value.
func Integer(n int64) Value { return Value{Class: ClassInteger, Int: n} }

// Real returns a floating-point value.
func Real(x float64) Value { return Value{Class: ClassReal, Real: x} }

// Text returns a text value.
func Text(s string) Value { return Value{Class: ClassText, Text: s} }

// Blob returns a binary value.
func Blob(bytes string) Value { return Value{Class: ClassBlob, Text: bytes} }

// Bool returns 1 or 0, which is how both engines hand over a truth value.
func Bool(b bool) Value {
	if b {
		return Integer(1)
	}
	return Integer(0)
}

// IsNull reports whether v is null.
func (v Value) IsNull() bool { return v.Class == ClassNull }

// IsNumber reports whether v is stored as a number.
func (v Value) IsNumber() bool { return v.Class == ClassInteger || v.Class == ClassReal }

// Float returns a number as a float64.
func (v Value) Float() float64 {
	if v.Class == ClassInteger {
		return float64(v.Int)
	}
	return v.Real
}

// Whole returns the integer that v is, or that it equals as a floating-point value.
func (v *Value) Whole() (n int64, ok bool) {
	if v.Class == ClassReal {
		return int64(v.Real), v.Real == math.Trunc(v.Real) && math.Abs(v.Real) < 1<<62
	}
	return v.Int, v.Class == ClassInteger
}

// Clone returns a value that shares no memory with v.
func (v Value) Clone() Value {
	v.Text = strings.Clone(v.Text)
	return v
}

// Compare orders values as SQLite does: null, numbers, text by its bytes, blobs.
func Compare(a, b Value) int {
	switch {
	case a.Class == ClassInteger && b.Class == ClassInteger:
		return cmp.Compare(a.Int, b.Int)
	case a.IsNumber() && b.IsNumber():
		return cmp.Compare(a.Float(), b.Float())
	case a.Class != b.Class:
		return cmp.Compare(a.Class, b.Class)
	}
	return strings.Compare(a.Text, b.Text)
}

// AppendKey appends bytes that are equal exactly when the values are, and that
// stay so when the keys of several values are joined.
func (v Value) AppendKey(key []byte) []byte {
	if n, whole := v.Whole(); whole {
		v = Integer(n)
	}
	key = append(key, byte(v.Class))
	switch v.Class {
	case ClassInteger:
		return binary.LittleEndian.AppendUint64(key, uint64(v.Int))
	case ClassReal:
		return binary.LittleEndian.AppendUint64(key, math.Float64bits(v.Real))
	case ClassText, ClassBlob:
		return append(binary.AppendUvarint(key, uint64(len(v.Text))), v.Text...)
	}
	return key
}

// truthWords are the ways in which sources spell no and yes.
var truthWords = [][2]string{{"false", "true"}, {"f", "t"}, {"no", "yes"}, {"n", "y"}, {"0", "1"}}

// Truth reads a number, or one of the words for yes and no.
func (v Value) Truth() (truth, ok bool) {
	if v.IsNumber() {
		return v.Float() != 0, true
	}
	word := strings.ToLower(v.Text)
	for _, pair := range truthWords {
		if word == pair[0] || word == pair[1] {
			return word == pair[1], true
		}
	}
	return false, false
}

// BoolLike spells a truth value as an example from the same column is spelled,
// so that the program which owns the column can read it.
func BoolLike(truth bool, example Value) Value {
	lower := strings.ToLower(example.Text)
	for _, pair := range truthWords {
		switch word := pair[Bool(truth).Int]; {
		case lower != pair[0] && lower != pair[1]:
		case example.Text == lower:
			return Text(word)
		case example.Text == strings.ToUpper(lower):
			return Text(strings.ToUpper(word))
		default:
			return Text(strings.ToUpper(word[:1]) + word[1:])
		}
	}
	return Bool(truth)
}
