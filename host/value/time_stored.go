package value

import (
	"math"
	"strings"
)

const julian1970 = 2440587.5

// clock is a way of storing a time as a number: the microseconds in its unit, and its value in 1970.
type clock struct{ unit, origin float64 }

var julian = clock{Day, julian1970}

// clockOf tells the way from a number's size: a Julian day, or Unix time in
// seconds, milliseconds or microseconds.
func clockOf(x float64) clock {
	switch size := math.Abs(x); {
	case x >= julian1970+firstDay && x <= julian1970+lastDay:
		return julian
	case size < 1e11:
		return clock{unit: 1e6}
	case size < 1e14:
		return clock{unit: 1e3}
	}
	return clock{unit: 1}
}

// compactDay reads an integer such as 20210131.
func (v Value) compactDay() (int64, bool) {
	if v.Class != ClassInteger || v.Int < 1900_01_01 || v.Int > 2999_12_31 {
		return 0, false
	}
	return civilDay(int(v.Int/10000), int(v.Int/100%100), int(v.Int%100))
}

// Moment reads a cell as a time: text in the usual spellings, or a number.
func (v Value) Moment() (Moment, bool) {
	if !v.IsNumber() {
		moment, ok := ParseMoment(v.Text)
		return moment, ok && v.Class == ClassText
	}
	if day, ok := v.compactDay(); ok {
		return Moment{Micros: day * Day}, true
	}
	c := clockOf(v.Float())
	micros := math.Round((v.Float() - c.origin) * c.unit)
	if c == julian { // a float holds a Julian day to some 40 microseconds
		micros = math.Round(micros/1000) * 1000
	}
	return Moment{Micros: int64(micros), HasClock: true}, micros >= firstDay*Day && micros < (lastDay+1)*Day
}

// Like stores the moment as an example from the same column is stored, so that
// the program which owns the column can read it. Where that would not read
// back as the same time, and for all other text, it is ISO 8601.
func (m Moment) Like(example Value) Value {
	if example.IsNumber() {
		c := clockOf(example.Float())
		stored := Text(Real(float64(m.Micros)/c.unit + c.origin).String()).Number()
		if _, ok := example.compactDay(); ok {
			stored = Text(strings.ReplaceAll(Moment{Micros: m.Micros}.ISO(), "-", "")).Number()
		}
		if back, ok := stored.Moment(); ok && back.Micros == m.Micros {
			return stored
		}
	}
	if len(example.Text) > 10 && example.Text[10] == 'T' {
		return Text(m.ISO())
	}
	return Text(strings.Replace(m.ISO(), "T", " ", 1))
}
