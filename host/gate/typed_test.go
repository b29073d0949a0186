package gate_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"cellarer/host/gate"
	"cellarer/sdk/abi"
)

// FuzzDecode holds the gate's decoder to the standard library's: whatever it accepts, that accepts too, and reads alike.
func FuzzDecode(f *testing.F) {
	for _, seed := range []string{
		`{"type":"Invoice","filter":"Total > :min","params":{"min":9007199254740993,"x":[1.50,null,{"a":"\ud83d\ude00"}]},"props":["a"],"limit":0,"count":false}`,
		`{"changes":[{"op":"create","type":"t","id":"$a","values":{"n":-1e3},"set":{"p":"p * 2"},"expect":1}],"dry_run":true}`,
		`{"create":[{"kind":"app","id":"$a","set":{"name":"crm"}}]}`, `{"limt":1}`, `[]`, strings.Repeat("[", 20_000),
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, encoded []byte) {
		for _, kind := range []reflect.Type{reflect.TypeFor[abi.Search](), reflect.TypeFor[abi.Write](), reflect.TypeFor[abi.WriteModel]()} {
			ours, standard := reflect.New(kind).Interface(), reflect.New(kind).Interface()
			if err := gate.Decode(encoded, ours); err != nil {
				if refusal, ok := errors.AsType[*abi.Error](err); !ok || refusal.Code != abi.CodeInvalid {
					t.Fatalf("not a refusal: %v", err)
				}
				continue
			}
			if len(bytes.TrimSpace(encoded)) == 0 || !utf8.Valid(encoded) {
				continue
			}
			decoder := json.NewDecoder(bytes.NewReader(encoded))
			decoder.UseNumber()
			decoder.DisallowUnknownFields()
			if err := decoder.Decode(standard); err != nil || !reflect.DeepEqual(ours, standard) {
				t.Fatalf("as a %v it is %+v, but the standard library has %+v, %v", kind, ours, standard, err)
			}
		}
	})
}
