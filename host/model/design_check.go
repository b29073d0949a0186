package model

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"cellarer/sdk/abi"
)

// The limits of a property's design.
const (
	MaxChoices = 1000
	// MaxScale leaves a decimal digits before its point, in both engines.
	MaxScale = 12
)

// PropertyTypes are all that a design may name.
var PropertyTypes = []PropertyType{
	TextType, RichTextType, IntegerType, DecimalType, FloatType, BooleanType, DateType, DateTimeType, ChoiceType,
	ReferenceType, FileType, JSONType, CounterType, FormulaType, UUIDType, BinaryType, AnyType,
}

var languageTag = regexp.MustCompile(`^[a-z]{2,3}(-[A-Za-z0-9]{2,8}){0,2}$`)

// IsLanguage reports whether text names a language, as en and pt-BR do.
func IsLanguage(text string) bool { return languageTag.MatchString(text) }

func (t PropertyType) in(types ...PropertyType) bool { return slices.Contains(types, t) }

func (t PropertyType) mayRefer() bool { return t.in(IntegerType, TextType, UUIDType) }

func (d *PropertyDesign) refuse(cure, format string, args ...any) *abi.Error {
	err := abi.Errorf(abi.CodeInvalid, "`%s` %s", d.Name, fmt.Sprintf(format, args...))
	err.Hint = cure
	return err
}

// Check refuses options that do not go with the type or with one another. It
// leaves the default, the formula and the target to those who know the model.
func (d *PropertyDesign) Check() *abi.Error {
	t := d.Type
	if !t.in(PropertyTypes...) {
		return d.refuse("the types are "+strings.Trim(fmt.Sprint(PropertyTypes[:14]), "[]"), "has the type '%.40s', and there is no such type", t)
	}
	hasDefault := len(d.Default) > 0 && string(d.Default) != "null"
	for _, option := range []struct {
		name        string
		given, fits bool
		cure        string
	}{
		{"required", d.Required, !t.in(CounterType, FormulaType), "its value is never given"},
		{"unique", d.Unique, !t.in(FormulaType, FileType, JSONType), ""},
		{"a default", hasDefault, !t.in(CounterType, FormulaType, FileType), ""},
		{"list", d.List, !t.in(RichTextType, FileType, JSONType, CounterType, FormulaType, BinaryType, AnyType), "make a child entity type; for many files, use the entity's attachments"},
		{"multilingual", d.Multilingual, t.in(TextType, RichTextType), "only text and richtext can be; a choice has labels"},
		{"length", d.Length != 0, t.in(TextType, RichTextType), ""},
		{"scale", d.Scale != nil, t.in(DecimalType, FormulaType), "make it a decimal"},
		{"choices", len(d.Choices) > 0, t == ChoiceType, "make it a choice"},
		{"references", d.References != "", t == ReferenceType, "make it a reference"},
		{"on_delete", d.OnDelete != "", t == ReferenceType, ""},
		{"a formula", d.Formula != "", t == FormulaType, "give it the type formula"},
		{"format", d.Format != "", t == CounterType, "only a counter has one"},
	} {
		if option.given && !option.fits {
			return d.refuse(option.cure, "is of type %s, which cannot have %s", t, option.name)
		}
	}
	return d.checkValues(hasDefault)
}

func (d *PropertyDesign) checkValues(hasDefault bool) *abi.Error {
	switch {
	case d.List && d.Multilingual:
		return d.refuse("make a child entity type with a multilingual text", "cannot be both a list and multilingual")
	case d.Unique && (d.List || d.Multilingual):
		return d.refuse("make a child entity type with a unique property", "has several values, so it cannot be unique")
	case d.Length < 0:
		return d.refuse("", "cannot have a negative length")
	case d.Scale != nil && (*d.Scale < 0 || *d.Scale > MaxScale):
		return d.refuse("", "needs a scale from 0 to %d", MaxScale)
	case d.Type == FormulaType && strings.TrimSpace(d.Formula) == "":
		return d.refuse(`give it as in "formula": "price * quantity"`, "needs its formula")
	case d.Type == ChoiceType:
		return d.checkChoices()
	case d.Type == ReferenceType:
		return d.checkReference(hasDefault)
	case d.Format != "" && !counterFormat.MatchString(d.Format):
		return d.refuse("write it as in INV-{00000}, with up to 18 zeros", "needs a format with one place for the number")
	}
	return nil
}

func (d *PropertyDesign) checkChoices() *abi.Error {
	if len(d.Choices) == 0 || len(d.Choices) > MaxChoices {
		return d.refuse(`give them as in "choices": ["open", "won"]`, "needs 1 to %d choices", MaxChoices)
	}
	seen := map[string]bool{}
	for _, choice := range d.Choices {
		if choice.Value == "" || seen[choice.Value] || strings.Contains(choice.Value, "\x00") {
			return d.refuse("", "has the choice '%.40s', which is empty, given twice or not text", choice.Value)
		}
		seen[choice.Value] = true
	}
	return nil
}

func (d *PropertyDesign) checkReference(hasDefault bool) *abi.Error {
	switch {
	case d.References == "":
		return d.refuse("", "needs `references`, the entity type that it leads to")
	case !slices.Contains([]string{"", "refuse", "cascade", "set_null"}, d.OnDelete):
		return d.refuse("it is refuse, cascade or set_null", "cannot have the on_delete '%.40s'", d.OnDelete)
	case d.OnDelete == "set_null" && d.Required:
		return d.refuse("use refuse or cascade", "is required, so on_delete cannot be set_null")
	case d.List && d.OnDelete == "cascade":
		return d.refuse("set_null takes the deleted entity out of the list", "is a list, so on_delete cannot be cascade")
	case d.List && hasDefault:
		return d.refuse("set it in a before_save script", "is a list of references, which cannot have a default")
	}
	return nil
}
