package spelling_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"cellarer/host/transfer/spelling"
)

var numbers = []struct{ text, withPoint, withComma string }{
	{"12", "12", "12"},
	{"-0", "0", "0"},
	{"1.50", "1.5", ""},
	{".5", "0.5", ""},
	{"1.234", "1.234", "1234"},
	{"0.234", "0.234", ""},
	{"1234,567", "", "1234.567"},
	{"1,234,567.8", "1234567.8", ""},
	{"12,34,567", "1234567", ""},
	{"1.234.567,8", "", "1234567.8"},
	{"1\u00a0234,5", "", "1234.5"},
	{"1\u202f234", "1234", "1234"},
	{"1’234.5", "1234.5", ""},
	{"\u22124,25", "", "-4.25"},
	{"(1,200.00)", "-1200", ""},
	{"18-", "-18", "-18"},
	{"-$5.25", "-5.25", ""},
	{"$(5.25)", "-5.25", ""},
	{"1 234,50 Kč", "", "1234.5"},
	{"\uff11\uff12", "12", "12"},
	{"1.2345E+03", "1234.5", ""},
	{"-2,5e-3", "", "-0.0025"},
	{"1e-300", "1e-300", "1e-300"},
	{"9223372036854775807", "9223372036854775807", "9223372036854775807"},
	{"1.", "", ""},
	{"1,23,4", "", ""},
	{"110 00", "", ""},
	{"1 234.567,8", "", ""},
	{"(12", "", ""},
	{"-12-", "", ""},
	{"15%", "", ""},
	{"10²", "", ""},
	{"$5€", "", ""},
	{"2024-01-02", "", ""},
	{"NaN", "", ""},
	{"0x10", "", ""},
}

func TestNumbers(t *testing.T) {
	for _, test := range numbers {
		for mark, want := range map[spelling.Mark]string{spelling.Point: test.withPoint, spelling.Comma: test.withComma} {
			got := ""
			if n, ok := spelling.ParseNumber(test.text, mark); ok {
				got = n.String()
			}
			if got != want {
				t.Errorf("%q with %c is %q, want %q", test.text, mark, got, want)
			}
		}
	}
}

func TestCodesAreToldFromNumbers(t *testing.T) {
	for text, want := range map[string]bool{"007": true, "+420123456789": true, "12E3": true, "0": false, "0.5": false, "+5": false, "1.2E3": false} {
		if n, ok := spelling.ParseNumber(text, spelling.Point); !ok || n.CodeLike != want {
			t.Errorf("%q gives %+v, %v", text, n, ok)
		}
	}
}

var dates = []struct{ text, dayFirst, monthFirst string }{
	{"01/02/2024", "2024-02-01", "2024-01-02"},
	{"13/2/24", "2024-02-13", ""},
	{"2-13-69", "", "1969-02-13"},
	{"1. 2. 2024", "2024-02-01", "="},
	{"01.02.24", "2024-02-01", "="},
	{"2024-02-29", "2024-02-29", "="},
	{"2024/2/1", "2024-02-01", "="},
	{"2024年2月1日", "2024-02-01", "="},
	{"1-Feb-24", "2024-02-01", "="},
	{"Thursday, February 1st, 2024", "2024-02-01", "="},
	{"3. července 2024", "2024-07-03", "="},
	{"3 de marzo de 2024", "2024-03-03", "="},
	{"2024-02-01 10:30:00", "2024-02-01T10:30:00", "="},
	{"2024-02-01T10:30:00.250+0530", "2024-02-01T10:30:00.25+05:30", "="},
	{"2024-02-01 10:30:00-00:30", "2024-02-01T10:30:00-00:30", "="},
	{"2024-02-01 10:30+00", "2024-02-01T10:30:00Z", "="},
	{"2/13/2024 12:05 AM", "", "2024-02-13T00:05:00"},
	{"2/13/2024, 12:05:09\u202fpm UTC", "", "2024-02-13T12:05:09Z"},
	{"2023-02-29", "", ""},
	{"0000-01-01", "", ""},
	{"2024-02-01 24:00", "", ""},
	{"2024-02-01 13:00 PM", "", ""},
	{"2024-02-01 10:30 CET", "", ""},
	{"1.2.10", "", ""},
	{"1/2-2024", "", ""},
	{"3 jui 2024", "", ""},
	{"10:30:00", "", ""},
}

func TestDates(t *testing.T) {
	for _, test := range dates {
		monthFirst := strings.Replace(test.monthFirst, "=", test.dayFirst, 1)
		for order, want := range map[spelling.Order]string{spelling.DayFirst: test.dayFirst, spelling.MonthFirst: monthFirst} {
			if date, ok := spelling.ParseDate(test.text, order); ok != (want != "") || ok && date.ISO != want {
				t.Errorf("%q as %s is %q, %v; want %q", test.text, order, date.ISO, ok, want)
			}
		}
	}
}

func TestAnyTimeIsReadBackFromAnyLayout(t *testing.T) {
	layouts := map[string]spelling.Order{
		"2.1.2006 15:04:05": spelling.MonthFirst, "02/01/06 15:04:05": spelling.DayFirst, "1/2/2006 3:04:05 PM": spelling.MonthFirst,
		"06-01-02 15:04:05": spelling.YearFirst, "Jan 2, 2006 15:04:05": spelling.DayFirst, "2 January 2006, 15:04:05": spelling.MonthFirst,
	}
	rapid.Check(t, func(t *rapid.T) {
		at := time.Unix(rapid.Int64Range(0, 3_000_000_000).Draw(t, "seconds"), 0).UTC()
		for layout, order := range layouts {
			if date, _ := spelling.ParseDate(at.Format(layout), order); date.ISO != at.Format("2006-01-02T15:04:05") {
				t.Fatalf("%s is read as %q", at.Format(layout), date.ISO)
			}
		}
	})
}

func TestTruthValues(t *testing.T) {
	for text, want := range map[string]string{"TRUE": "true true", "Nepravda": "false true", "1": "true true", "n": "false true", "2": "false false", "maybe": "false false"} {
		if got := fmt.Sprint(spelling.ParseFlag(text)); got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func FuzzParseNumber(f *testing.F) {
	for _, test := range numbers {
		f.Add(test.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, mark := range []spelling.Mark{spelling.Point, spelling.Comma} {
			n, ok := spelling.ParseNumber(text, mark)
			if !ok || len(text) > 300 {
				continue
			}
			again, _ := spelling.ParseNumber(n.String(), spelling.Point)
			if !json.Valid([]byte(n.String())) || again.String() != n.String() {
				t.Errorf("%q is read as %q, and that as %q", text, n, again)
			}
		}
	})
}

func FuzzParseDate(f *testing.F) {
	f.Add("1/2/2024.") // a full stop after it does not put the day first
	for _, test := range dates {
		f.Add(test.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		first, _ := spelling.ParseDate(text, spelling.DayFirst)
		for _, order := range []spelling.Order{spelling.DayFirst, spelling.MonthFirst, spelling.YearFirst} {
			date, ok := spelling.ParseDate(text, order)
			if !ok {
				continue
			}
			if again, _ := spelling.ParseDate(date.ISO, spelling.DayFirst); again.ISO != date.ISO || date.Fixed && date != first {
				t.Errorf("%q is read as %+v and %+v, and the former as %+v", text, date, first, again)
			}
		}
	})
}
