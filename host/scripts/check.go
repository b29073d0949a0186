package scripts

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/sandbox"
	"cellarer/host/suggest"
	"cellarer/sdk/abi"
)

// MaxSource bounds the bytes of one script.
const MaxSource = 32 << 10

var events = []string{
	string(model.BeforeOpen), string(model.AfterOpen), string(model.BeforeSave), string(model.AfterSave), string(model.BeforeDelete), string(model.AfterDelete),
}

// Check says what is wrong with a script, in an error of the code invalid. It does not run it.
func (r *Runner) Check(ctx context.Context, m *model.Model, s *model.Script) error {
	t := m.Type(s.EntityType, nil)
	if err := checkPlace(t, s); err != nil {
		return err
	}
	input, err := json.Marshal(map[string]string{"source": s.Source})
	if err != nil {
		return err
	}
	result, err := r.checker.Call(ctx, &sandbox.Request{Name: "check", Input: input, Admitted: true})
	if known, ok := errors.AsType[*abi.Error](err); ok && (known.Code == abi.CodePlugin || known.Code == abi.CodeLimit) {
		return abi.Errorf(abi.CodeInvalid, "the script is nested too deeply to be compiled").WithHint("write it more simply")
	} else if err != nil {
		return err
	}
	var found findings
	if err := json.Unmarshal(result.JSON, &found); err != nil {
		return err
	}
	return found.against(t)
}

// Warm loads the interpreter, which takes seconds the first time on a machine. It is for doing that before a transaction begins.
func (r *Runner) Warm(ctx context.Context) error {
	_, err := r.checker.Manifest(ctx)
	return err
}

// findings are what the interpreter makes of a source.
type findings struct {
	Error string `json:"error"`
	Line  int    `json:"line"`
	// Properties are those that follow `entity.` or `old.`.
	Properties []struct {
		Name string `json:"name"`
		Line int    `json:"line"`
	} `json:"properties"`
}

func (f *findings) against(t *model.EntityType) error {
	if f.Error != "" {
		return abi.Errorf(abi.CodeInvalid, "line %d of the script: %s", f.Line, f.Error).
			WithHint("a script is the body of a plain JavaScript function, and sees entity, old, user, form and cellarer")
	}
	names := append(model.Names(t.AllProperties()), expr.IDName)
	for _, used := range f.Properties {
		if !slices.Contains(names, used.Name) && used.Name != "hasOwnProperty" {
			unknown := abi.Errorf(abi.CodeInvalid, "line %d of the script: no property `%.80s` on %s", used.Line, used.Name, t.Name)
			return suggest.For(unknown.WithHint("get_entity_type lists its properties; letter case matters in a script"), used.Name, names)
		}
	}
	return nil
}

func checkPlace(t *model.EntityType, s *model.Script) error {
	opens := s.Event == model.BeforeOpen || s.Event == model.AfterOpen
	switch {
	case t == nil:
		return abi.Errorf(abi.CodeInvalid, "no entity type `%.200s`", s.EntityType).WithHint("a script needs `entity_type`")
	case s.Event != "" && !slices.Contains(events, string(s.Event)):
		unknown := abi.Errorf(abi.CodeInvalid, "no event `%.40s`", s.Event).WithHint("the events are %s; a button's script has none", strings.Join(events, ", "))
		return suggest.For(unknown, string(s.Event), events)
	case s.Form != "" && s.Event != "" && !opens:
		return abi.Errorf(abi.CodeInvalid, "a script of the event %s runs on every way of writing, so it takes no `form`", s.Event).
			WithHint("leave it out, and test form.name in the script if you must")
	case t.View && s.Event != "" && !opens:
		return abi.Errorf(abi.CodeInvalid, "%s is a view, whose entities are never saved or deleted", t.Name).WithHint("put the script on a type that it is made from")
	case strings.TrimSpace(s.Source) == "":
		return abi.Errorf(abi.CodeInvalid, "`source` is required")
	case len(s.Source) > MaxSource:
		return abi.Errorf(abi.CodeInvalid, "a script has %d KiB at most", MaxSource>>10).WithHint("split it into several")
	}
	return nil
}
