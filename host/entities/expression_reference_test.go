package entities_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"time"
)

// This file is the meaning of the expression language, written plainly and with
// none of the product's code. A value is nil, a bool, a *big.Rat, a string or a plainTime.

type plainTime struct {
	time.Time

	isDate bool
}

func (t plainTime) day() plainTime {
	return plainTime{time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC), true}
}

func (t plainTime) addMonths(n int) plainTime {
	first := time.Date(t.Year(), t.Month()+time.Month(n), 1, t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), time.UTC)
	return plainTime{first.AddDate(0, 0, min(t.Day(), first.AddDate(0, 1, -1).Day())-1), t.isDate}
}

func (t plainTime) period(name string) any {
	switch name {
	case "year":
		return plainInt(t.Year())
	case "quarter":
		return fmt.Sprintf("%04d-Q%d", t.Year(), (t.Month()-1)/3+1)
	case "month":
		return t.Format("2006-01")
	}
	year, week := t.ISOWeek()
	return fmt.Sprintf("%04d-W%02d", year, week)
}

// plainBeyond is raised by a case whose answer the manual leaves to the engine.
type plainBeyond struct{}

func plainInt(n int) *big.Rat { return big.NewRat(int64(n), 1) }

func plainNumber(numeral string) *big.Rat {
	n, _ := new(big.Rat).SetString(numeral)
	return n
}

// plainExact returns a number that has no more digits than both engines keep.
func plainExact(n *big.Rat) *big.Rat {
	places, ends := n.FloatPrec()
	if digits := strings.TrimLeft(strings.Replace(n.FloatString(places), ".", "", 1), "-0"); !ends || len(digits) > 13 || places > 13 {
		panic(plainBeyond{})
	}
	return n
}

func plainArithmetic(operator string, a, b *big.Rat) any {
	result := new(big.Rat)
	switch {
	case operator == "+":
		return plainExact(result.Add(a, b))
	case operator == "-":
		return plainExact(result.Sub(a, b))
	case operator == "*":
		return plainExact(result.Mul(a, b))
	case b.Sign() == 0:
		return nil
	case operator == "/":
		return result.Quo(a, b)
	}
	result.Quo(a, b)
	result.SetInt(new(big.Int).Quo(result.Num(), result.Denom()))
	return plainExact(result.Sub(a, result.Mul(result, b)))
}

// plainRound relies on FloatString, which rounds halves away from zero.
func plainRound(n *big.Rat, places int) *big.Rat {
	unit := plainNumber(fmt.Sprintf("1e%d", -places))
	units := plainNumber(new(big.Rat).Quo(n, unit).FloatString(0))
	return plainExact(units.Mul(units, unit))
}

func plainText(v any) string {
	switch v := v.(type) {
	case *big.Rat:
		places, _ := v.FloatPrec()
		return v.FloatString(places)
	case plainTime:
		if v.isDate {
			return v.Format(time.DateOnly)
		}
		return v.Format("2006-01-02T15:04:05.999999")
	}
	return fmt.Sprint(v)
}

// plainOrder orders two values of one type. A date stands for its whole day.
func plainOrder(a, b any) int {
	switch a := a.(type) {
	case *big.Rat:
		return a.Cmp(b.(*big.Rat))
	case plainTime:
		other := b.(plainTime)
		if a.isDate || other.isDate {
			a, other = a.day(), other.day()
		}
		return a.Compare(other.Time)
	}
	return cmp.Compare(plainText(a), plainText(b))
}

// plainSort orders as a sort item with this ending does.
func plainSort(a, b any, ending string) int {
	if a == nil || b == nil {
		order := plainOrder(a == nil, b == nil)
		if strings.HasSuffix(ending, "nulls first") {
			return -order
		}
		return order
	}
	if strings.Contains(ending, "desc") {
		return plainOrder(b, a)
	}
	return plainOrder(a, b)
}

func plainCompare(operator string, a, b any) any {
	if a == nil || b == nil {
		if operator == "!=" {
			return true
		}
		return nil
	}
	order := plainOrder(a, b)
	return map[string]bool{"=": order == 0, "!=": order != 0, "<": order < 0, "<=": order <= 0, ">": order > 0, ">=": order >= 0}[operator]
}

// plainLogic is `or` where true decides, and `and` where false does.
func plainLogic(decides bool, values ...any) any {
	switch {
	case slices.Contains(values, any(decides)):
		return decides
	case slices.Contains(values, nil):
		return nil
	}
	return !decides
}

func plainLike(text, pattern string) bool {
	pattern = strings.NewReplacer("%", ".*", "_", ".").Replace(regexp.QuoteMeta(strings.ToLower(pattern)))
	return regexp.MustCompile("(?s)^" + pattern + "$").MatchString(strings.ToLower(text))
}

func plainAggregate(name string, values []any) any {
	values = slices.DeleteFunc(values, func(v any) bool { return v == nil })
	slices.SortFunc(values, plainOrder)
	switch {
	case name == "count":
		return plainInt(len(values))
	case name == "distinct":
		return plainInt(len(slices.CompactFunc(values, func(a, b any) bool { return plainOrder(a, b) == 0 })))
	case len(values) == 0:
		return nil
	case name == "min":
		return values[0]
	case name == "max":
		return values[len(values)-1]
	}
	sum := new(big.Rat)
	for _, v := range values {
		plainExact(sum.Add(sum, v.(*big.Rat)))
	}
	if name == "avg" {
		sum.Quo(sum, plainInt(len(values)))
	}
	return sum
}

// plainShows reports whether a result's JSON is a value: exactly, but for the last digit of a quotient that does not fit.
func plainShows(shown, v any) bool {
	switch v := v.(type) {
	case plainTime:
		return shown == plainText(v)
	case *big.Rat:
		numeral, ok := shown.(json.Number)
		if !ok {
			return false
		}
		if places, ends := v.FloatPrec(); ends && len(v.FloatString(places)) <= 15 {
			return plainNumber(string(numeral)).Cmp(v) == 0
		}
		ratio, _ := new(big.Rat).Quo(plainNumber(string(numeral)), v).Float64()
		return ratio > 1-2e-14 && ratio < 1+2e-14
	}
	return shown == v
}
