package codec_test

import (
	"bytes"
	"encoding/json"
	"math"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"cellarer/sdk/internal/codec"
)

type Audit struct {
	By     string `json:"by"`
	Hidden string `json:"name"`
}

type line struct {
	Price    float64
	Quantity uint8 `json:"quantity,omitempty"`
}

type order struct {
	Audit
	ID      int64             `json:"_id"`
	Name    string            `json:"name"`
	Paid    bool              `json:"paid,omitzero"`
	Ratio   float32           `json:"ratio"`
	Serial  int32             `json:"serial,string"`
	Note    *string           `json:"note"`
	Lines   []line            `json:"lines"`
	Pair    [2]int16          `json:"pair"`
	Labels  map[string]string `json:"labels"`
	Counts  map[int]uint64    `json:"counts"`
	Picture []byte            `json:"picture"`
	Skipped string            `json:"-"`
}

func wantEqual(t rapid.TB, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s", diff)
	}
}

func check(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func TestAgreesWithTheStandardLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.Make[order]().Draw(t, "order")
		theirs, err := json.MarshalIndent(value, "", rapid.SampledFrom([]string{"", "\t"}).Draw(t, "indent"))
		check(t, err)
		ours, err := codec.Marshal(value)
		check(t, err)
		var want, readByThem, readByUs, roundTrip order
		check(t, json.Unmarshal(theirs, &want))
		check(t, json.Unmarshal(ours, &readByThem))
		check(t, codec.Unmarshal(string(theirs), &readByUs))
		check(t, codec.Unmarshal(string(ours), &roundTrip))
		wantEqual(t, []order{readByThem, readByUs, roundTrip}, []order{want, want, want})
	})
}

type special struct {
	*Audit
	At      time.Time       `json:"at,omitzero"`
	Address netip.Addr      `json:"address,omitzero"`
	Exact   json.Number     `json:"exact,omitempty"`
	Raw     json.RawMessage `json:"raw,omitempty"`
	Any     any             `json:"any,omitempty"`
	Text    string          `json:"text,omitempty"`
	Whole   int64           `json:"whole,omitempty"`
	Small   int8            `json:"small,omitempty"`
	Next    *special        `json:"next,omitempty"`
}

func TestReadsAndWritesBack(t *testing.T) {
	for input, want := range map[string]string{
		`{"at":"2021-01-02T03:04:05Z","address":"10.0.0.1","exact":1.10,"raw":[1, {}],"next":{}}`: "",
		`{"by":"jane","name":""}`:                "",
		`{"any":[9007199254740993,1.5,null,{}]}`: "",
		`{"text":"\ud83d\ude00\u0000\/\ud83d"}`:  `{"text":"😀\u0000/�"}`,
		`{"whole":"9007199254740993"}`:           `{"whole":9007199254740993}`,
		`{"whole":5.00,"text":2328.60}`:          `{"text":"2328.60","whole":5}`,
		`{"WHOLE":1,"unknown":{"a":[true]}}`:     `{"whole":1}`,
		` {"at":null,"next":null,"whole":null} `: `{}`,
	} {
		var value special
		check(t, codec.Unmarshal(input, &value))
		got, err := codec.Marshal(value)
		check(t, err)
		if want == "" {
			want = input
		}
		wantEqual(t, string(got), want)
	}
}

func TestResultsSuitClients(t *testing.T) {
	got, err := codec.MarshalResult(map[string]any{
		"exact": int64(1 << 53), "large": int64(-1<<53 - 1), "list": []int(nil), "map": map[string]int(nil), "text": "\xff",
	})
	check(t, err)
	wantEqual(t, string(got), `{"exact":9007199254740992,"large":"-9007199254740993","list":[],"map":{},"text":"�"}`)
}

func TestReadingErrorsNameTheCause(t *testing.T) {
	for input, words := range map[string]string{
		`{"whole":1.5}`:                  "cannot read 1.5 as int64 for `whole`",
		`{"small":128}`:                  "cannot read 128 as int8",
		`{"text":[1]}`:                   "cannot read [1] as string",
		`{"exact":"1 2"}`:                "as json.Number",
		`{"at":"yesterday"}`:             `cannot read "yesterday" as time.Time for ` + "`at`: parsing time",
		`[]`:                             "cannot read [] as codec_test.special",
		`{"whole":1,}`:                   "at byte 11: expected a name in quotes",
		`{} x`:                           "expected the end",
		strings.Repeat(`{"next":`, 2000): "less nesting",
	} {
		if err := codec.Unmarshal(input, &special{}); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%.40s: got %v, want %q", input, err, words)
		}
	}
}

func TestWritingErrorsNameTheCause(t *testing.T) {
	cycle := &special{}
	cycle.Next, cycle.Any = cycle, cycle
	for words, value := range map[string]any{
		"not finite": math.NaN(), "chan int": make(chan int), "refers to itself": cycle,
		"expected the end": json.RawMessage(`1,"admin":true`), "strings or integers": map[bool]int{true: 1},
	} {
		if _, err := codec.Marshal(value); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}

func TestSchema(t *testing.T) {
	type arguments struct {
		Status string         `json:"status" enum:"open,paid" description:"Which invoices."`
		Days   *int           `json:"days" minimum:"1" maximum:"90"`
		Sizes  []uint         `json:"sizes,omitempty" enum:"1,2"`
		Since  time.Time      `json:"since,omitzero"`
		Day    string         `json:"day,omitempty" format:"date"`
		Lines  []line         `json:"lines"`
		Extra  map[string]any `json:"extra,omitempty"`
	}
	var want bytes.Buffer
	check(t, json.Compact(&want, []byte(`{"type":"object","properties":{
		"status":{"type":"string","description":"Which invoices.","enum":["open","paid"]},
		"days":{"type":"integer","minimum":1,"maximum":90},
		"sizes":{"type":"array","items":{"type":"integer","enum":[1,2],"minimum":0}},
		"since":{"type":"string","format":"date-time"},
		"day":{"type":"string","format":"date"},
		"lines":{"type":"array","items":{"type":"object",
			"properties":{"Price":{"type":"number"},"quantity":{"type":"integer","minimum":0}},"required":["Price"]}},
		"extra":{"type":"object"}},"required":["status","lines"]}`)))
	got, err := codec.Schema(reflect.TypeFor[arguments]())
	check(t, err)
	wantEqual(t, string(got), want.String())

	for words, typ := range map[string]reflect.Type{
		"`next`: codec_test.special contains itself": reflect.TypeFor[special](),
		"not a struct or a map":                      reflect.TypeFor[[]string](),
		"`F`: JSON has no form":                      reflect.TypeFor[struct{ F func() }](),
	} {
		if _, err := codec.Schema(typ); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}

// FuzzUnmarshal holds the parser to the grammar and the values of encoding/json.
func FuzzUnmarshal(f *testing.F) {
	f.Add(`{"name":"a\n\u00e9","lines":[{"Price":-1.5e3}],"pair":[1,2,3],"counts":{"1":2},"any":[true,false,null],"picture":"AQ=="}`)
	f.Fuzz(func(t *testing.T, text string) {
		valid := json.Valid([]byte(text))
		for _, typed := range []any{&order{}, &special{}} {
			if codec.Unmarshal(text, typed) == nil && !valid {
				t.Fatalf("%T accepts invalid JSON", typed)
			}
		}
		var got, want, again any
		if err := codec.Unmarshal(text, &got); (err == nil) != valid && len(text) < 1000 {
			t.Fatalf("valid is %v, but the error is %v", valid, err)
		} else if err != nil || !utf8.ValidString(text) || json.Unmarshal([]byte(text), &want) != nil {
			return
		}
		written, err := codec.Marshal(got)
		check(t, err)
		check(t, json.Unmarshal(written, &again))
		wantEqual(t, again, want)
	})
}
