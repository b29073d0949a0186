package queries

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"cellarer/host/entities"
	"cellarer/host/exactjson"
	"cellarer/host/expr"
	"cellarer/host/identity"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/suggest"
	"cellarer/sdk/abi"
)

// MaxParams bounds the parameters of one query.
const MaxParams = 50

var (
	parameterName = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)
	unbound       = regexp.MustCompile("no value for (the parameter `[^`]*`)")
)

// Check says what is wrong with a saved query, in an error of the code invalid.
func Check(m *model.Model, q *model.Query) error { return CheckSelection(m, &q.Selection, q.Params) }

// CheckSelection is [Check] for a selection that may use these parameters.
func CheckSelection(m *model.Model, s *model.Selection, params []model.Parameter) error {
	switch {
	case s.EntityType == "":
		return abi.Errorf(abi.CodeInvalid, "`entity_type` is required")
	case s.Aggregates() && len(s.Props) > 0:
		return abi.Errorf(abi.CodeInvalid, "`props` cannot go with `group_by` or `measures`").WithHint("put what is to be shown in `group_by`")
	case !s.Aggregates() && s.Having != "":
		return abi.Errorf(abi.CodeInvalid, "`having` needs `group_by` or `measures`").WithHint("narrow entities with `filter`")
	}
	if err := checkParams(params); err != nil {
		return err
	}
	admin := rights.Bind(m, &rights.Policy{}, nil).View(&identity.Caller{Admin: true}, rights.FullReach)
	err := Fits(expr.Schema{Model: m, Sight: admin}, s, params)
	if known, ok := errors.AsType[*abi.Error](err); ok {
		refusal := &abi.Error{Code: abi.CodeInvalid, Message: known.Message, Hint: known.Hint}
		// That is how a search is told of it, whose params hold values.
		if unbound.MatchString(known.Message) {
			refusal.Message = unbound.ReplaceAllString(known.Message, "$1 is not declared")
			refusal.Hint = "add it to `params`, as {name, type}"
		}
		return refusal
	}
	return err
}

func checkParams(params []model.Parameter) error {
	if len(params) > MaxParams {
		return abi.Errorf(abi.CodeInvalid, "a query has %d parameters at most", MaxParams)
	}
	for i, p := range params {
		_, typed := parameterTypes[p.Type]
		switch {
		case !parameterName.MatchString(p.Name) || utf8.RuneCountInString(p.Name) > 64:
			return abi.Errorf(abi.CodeInvalid, "`%.80s` cannot name a parameter", p.Name).WithHint("use letters, digits and _, with no colon")
		case slices.ContainsFunc(params[:i], func(other model.Parameter) bool { return other.Name == p.Name }):
			return abi.Errorf(abi.CodeInvalid, "the parameter `%s` is declared twice", p.Name)
		case !typed && p.Type != "":
			types := slices.Sorted(maps.Keys(parameterTypes))
			return suggest.For(abi.Errorf(abi.CodeInvalid, "the parameter `%s` cannot be of the type `%.40s`", p.Name, p.Type).
				WithHint("the types are %s", strings.Join(types, ", ")), p.Type, types)
		}
		if _, err := convert(p, exactjson.Value(p.Default)); err != nil {
			return abi.Errorf(abi.CodeInvalid, "%v as its default", err)
		}
	}
	return nil
}

// Fits says why whoever sees this schema cannot run a selection. The error may
// name what is hidden from them, so it is not theirs to read.
func Fits(schema expr.Schema, s *model.Selection, params []model.Parameter) error {
	_, args, err := Request(s, &abi.RunQuery{Params: samples(params)})
	switch args := args.(type) {
	case *abi.Search:
		return entities.CheckSearch(schema, args)
	case *abi.Aggregate:
		return entities.CheckAggregate(schema, args)
	}
	return err
}

// samples gives each parameter a value of its type. Text gets none: whether it
// fits depends on what it says, as where it is compared with a choice.
func samples(params []model.Parameter) map[string]any {
	values := make(map[string]any, len(params))
	for _, p := range params {
		if values[p.Name], _ = convert(p, exactjson.Value(p.Default)); values[p.Name] == nil {
			values[p.Name] = parameterTypes[p.Type].sample
		}
	}
	return values
}
