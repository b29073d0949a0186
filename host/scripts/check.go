package scripts

import (
	"context"
	"slices"
	"strings"

	"cellarer/host/model"
	"cellarer/host/suggest"
	"cellarer/sdk/abi"
)

// MaxSource bounds the bytes of one script.
const MaxSource = 64 << 10

// Runner runs the scripts of all databases.
type Runner struct{}

var events = []string{
	string(model.BeforeOpen), string(model.AfterOpen), string(model.BeforeSave), string(model.AfterSave), string(model.BeforeDelete), string(model.AfterDelete),
}

// Check says what is wrong with a script, in an error of the code invalid. It does not run it.
func (r *Runner) Check(_ context.Context, m *model.Model, s *model.Script) error {
	return checkPlace(m.Type(s.EntityType, nil), s)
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
