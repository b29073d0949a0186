package app

import (
	"errors"
	"slices"
	"strings"

	"cellarer/host/model"
	"cellarer/host/web/page"
	"cellarer/sdk/abi"
)

// refuse shows the form again, with a refusal beside the field that it is about.
func (e *editor) refuse(err error) error {
	refusal, ok := errors.AsType[*abi.Error](err)
	if !ok {
		return err
	}
	text, _ := e.Explain(err)
	if f := e.blamed(refusal, text); f != nil {
		f.Error = page.Sentence(e.inLabels(text))
	} else {
		e.problem = page.Sentence(e.inLabels(text))
	}
	return e.show(page.StatusOf(err))
}

// blamed returns the field that a refusal names: as its property, between
// backticks or, in a script's own words, as the only one that they mention.
func (e *editor) blamed(refusal *abi.Error, text string) *field {
	words := " " + strings.Join(model.NameWords(text), " ") + " "
	mentioned := func(name string) bool {
		return strings.Contains(words, " "+strings.Join(model.NameWords(name), " ")+" ")
	}
	for _, test := range []func(*field) bool{
		func(f *field) bool { return strings.EqualFold(f.Name, refusal.Property) },
		func(f *field) bool { return refusal.Property == "" && strings.Contains(text, "`"+f.Name+"`") },
		func(f *field) bool {
			return refusal.Property == "" && refusal.Code == abi.CodeScript && (mentioned(f.Name) || mentioned(f.Caption))
		},
	} {
		named := slices.DeleteFunc(slices.Clone(e.fields), func(f *field) bool { return f.Inputs == nil || !test(f) })
		if len(named) == 1 {
			return named[0]
		}
	}
	return nil
}

// inLabels puts what people call properties in place of their names.
func (e *editor) inLabels(text string) string {
	for _, p := range e.t.Properties {
		text = strings.ReplaceAll(text, "`"+p.Name+"`", p.Label)
	}
	return text
}
