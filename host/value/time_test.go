package value_test

import (
	"math"
	"testing"
	"time"

	"cellarer/host/value"
)

// spellings maps text to its ISO 8601, or to nothing if it is no time.
var spellings = map[string]string{
	"2021-01-31": "2021-01-31", " 2021/1/5\t": "2021-01-05", "2021.01.05": "2021-01-05", "5.1.2021": "2021-01-05", "5. 1. 2021": "2021-01-05",
	"31/1/2021": "2021-01-31", "1/31/2021": "2021-01-31", "2/2/2021": "2021-02-02", "5-Jan-2021": "2021-01-05", "January 5, 1960": "1960-01-05",
	"2020-02-29 9:05": "2020-02-29T09:05:00", "2021-01-31T10:00:00.1234567Z": "2021-01-31T10:00:00.123456Z",
	"2021-01-31 23:30:00-0530": "2021-01-31T23:30:00-05:30", "2021-01-31 10:00:00 +0100 CET": "2021-01-31T10:00:00+01:00",
	"1/31/2021 12:15 AM": "2021-01-31T00:15:00", "Jan 5 2021 3:00PM": "2021-01-05T15:00:00", "9999-12-31 23:59:59.999999": "9999-12-31T23:59:59.999999",
	"": "", "1/2/2021": "", "2021-02-29": "", "2021-13-01": "", "2021-01": "", "2021-01/05": "", "2021-01-051": "", "0000-01-01": "", "31/1/0000": "",
	"2021-01-31 24:00": "", "2021-01-31 10:60": "", "2021-01-31 10": "", "2021-01-31 10:00+01:3": "", "2021-01-31 13:00 PM": "",
	"0001-01-01T00:00+05:00": "", "9999-12-31T23:00-05:00": "",
}

func TestParseMoment(t *testing.T) {
	for text, want := range spellings {
		if moment, ok := value.ParseMoment(text); ok != (want != "") || ok && moment.ISO() != want {
			t.Errorf("%q gave %s, %t; want %q", text, moment.ISO(), ok, want)
		}
	}
}

func FuzzParseMoment(f *testing.F) {
	for text := range spellings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		moment, ok := value.ParseMoment(text)
		if !ok {
			return
		}
		if again, ok := value.ParseMoment(moment.ISO()); !ok || again != moment || !value.InCalendar(moment.Micros) || !value.InCalendar(moment.Date()) {
			t.Errorf("%+v is spelled %s, which reads as %+v, %t", moment, moment.ISO(), again, ok)
		}
	})
}

func TestTimesStoredAsNumbers(t *testing.T) {
	midnight, _ := value.ParseMoment("2021-01-31")
	other, _ := value.ParseMoment("2022-02-01")
	for stored, like := range map[value.Value]value.Value{
		value.Integer(20210131): value.Integer(20220201), value.Real(2459245.5): value.Real(2459611.5), value.Integer(1612051200): value.Integer(1643673600),
		value.Integer(1612051200e3): value.Integer(1643673600e3), value.Integer(1612051200e6): value.Integer(1643673600e6),
	} {
		if moment, ok := stored.Moment(); !ok || moment.Micros != midnight.Micros {
			t.Errorf("%s reads as %s, %t", stored, moment.ISO(), ok)
		}
		if got := other.Like(stored); got != like {
			t.Errorf("beside %s, %s is stored as %s, want %s", stored, other.ISO(), got, like)
		}
	}
	for _, stored := range []value.Value{{}, value.Real(math.Inf(1)), value.Real(math.NaN()), value.Integer(math.MinInt64), value.Blob("2021-01-31")} {
		if moment, ok := stored.Moment(); ok {
			t.Errorf("%s reads as %s", stored, moment.ISO())
		}
	}
}

func TestEveryDayOfFourCenturiesIsRead(t *testing.T) {
	for _, first := range []int{1, 1800} {
		for day := time.Date(first, 1, 1, 0, 0, 0, 0, time.UTC); day.Year() <= first+400; day = day.AddDate(0, 0, 1) {
			if moment, ok := value.ParseMoment(day.Format(time.DateOnly)); !ok || moment.Micros != day.UnixMicro() {
				t.Fatalf("%s is read as %v", day, moment)
			}
		}
	}
}
