package gate

import (
	"bytes"
	"context"
	"errors"
	"reflect"
	"strconv"
	"strings"

	"github.com/segmentio/encoding/json"

	"cellarer/host/suggest"
	"cellarer/internal/wellformed"
	"cellarer/sdk/abi"
)

// Typed returns an operation that decodes its arguments strictly and encodes
// its result. A result that is a [json.RawMessage] is passed on as it is.
func Typed[Args, Result any](name string, needs abi.Capability, run func(context.Context, *Call, *Args) (Result, error)) Operation {
	return Operation{Name: name, Needs: needs, Run: func(ctx context.Context, call *Call, encoded []byte) ([]byte, error) {
		var args Args
		if err := Decode(encoded, &args); err != nil {
			return nil, err
		}
		result, err := run(ctx, call, &args)
		if err != nil {
			return nil, err
		}
		if raw, ok := any(result).(json.RawMessage); ok {
			return raw, nil
		}
		return json.Append(nil, result, json.SortMapKeys)
	}}
}

// Decode reads an operation's arguments into a struct. It refuses unknown
// arguments, and keeps free-form numbers exact, as [json.Number].
func Decode(encoded []byte, args any) error {
	if len(bytes.TrimSpace(encoded)) == 0 {
		return nil
	}
	if !wellformed.JSON(encoded) {
		return abi.Errorf(abi.CodeInvalid, "the arguments are not valid JSON, or are nested too deeply")
	}
	_, err := json.Parse(encoded, args, json.DisallowUnknownFields|json.UseNumber|json.DontMatchCaseInsensitiveStructFields)
	if err == nil {
		return nil
	}
	if quoted, unknown := strings.CutPrefix(err.Error(), "json: unknown field "); unknown {
		name, _ := strconv.Unquote(quoted)
		return suggest.For(abi.Errorf(abi.CodeInvalid, "unknown argument `%s`", name), name, argumentNames(reflect.TypeOf(args)))
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		return abi.Errorf(abi.CodeInvalid, "the argument `%s` has the wrong type", mismatch.Field)
	}
	return abi.Errorf(abi.CodeInvalid, "the arguments must be a JSON object whose members have the operation's types")
}

func argumentNames(t reflect.Type) (names []string) {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		names = append(append(names, name), argumentNames(field.Type)...)
	}
	return names
}
