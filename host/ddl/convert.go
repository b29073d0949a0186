package ddl

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"unicode/utf8"

	"github.com/cockroachdb/apd/v3"

	"cellarer/host/entities"
	"cellarer/host/exactjson"
	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/host/value"
)

// fate is what a conversion does to a value. The worst of its parts' is that of a list.
type fate uint8

const (
	exact fate = iota
	approximate
	unfit
)

// converter turns the values of one column into those of another, by way of what a caller would give for them.
type converter struct {
	dialect  store.Dialect
	from, to *model.Property
	// single is what one item of a list must fit, or one language of a multilingual text.
	single *model.Property
	// counter is set where plain numbers become those of a counter with a format.
	counter *model.PropertyDesign
	// files says that one of the two is a file, whose value means nothing without its attachment.
	files bool
	// exists reports whether a reference's value leads to an entity. It leaves its failure in err.
	exists func(value.Value) bool
	err    error
}

func newConverter(dialect store.Dialect, from, to *model.Property) *converter {
	single := *to
	single.Type.List, single.Items, single.Design = false, nil, &model.PropertyDesign{}
	c := &converter{dialect: dialect, from: from, to: to, single: &single, exists: func(value.Value) bool { return true }}
	if c.files = from.Design.Type == model.FileType || to.Design.Type == model.FileType; to.Design.Multilingual {
		single.Type.Kind = model.Text
	} else if !to.Type.List {
		c.to = &single
	}
	if to.Design.Format != "" && from.Type.Kind == model.Integer {
		c.counter = to.Design
	}
	return c
}

// convert returns the new value for a stored one.
func (c *converter) convert(stored value.Value) (value.Value, fate) {
	if stored.IsNull() {
		return stored, exact
	}
	if c.files {
		return value.Value{}, unfit
	}
	if n := stored.Number(); c.counter != nil && n.Class == value.ClassInteger {
		return c.counter.Counted(n.Int), exact
	}
	given, worst := c.reshape(c.meaning(stored))
	converted, refused := entities.Accept(c.to, c.dialect, given)
	if refused != nil {
		return value.Value{}, unfit
	}
	return converted, worst
}

// meaning returns a stored value as JSON would hold it. Unlike a result, it keeps embedded images and all decimal places.
func (c *converter) meaning(stored value.Value) any {
	from, to := c.from.Type, c.single.Type.Kind
	if to.IsTime() {
		stored = c.from.DateOrder.Settle(stored)
	}
	isText := from.Kind == model.Text || from.Kind == model.Any || from.Kind == model.Binary
	switch {
	case from.List && isText && c.dialect == store.Postgres:
		if items, sizes, ok := store.ParseList(stored.Text); ok && len(sizes) < 2 {
			return plainItems(items)
		}
	case from.List && !isText:
	case from.Kind == model.JSON || from.List:
		var given any
		if exactjson.Decode([]byte(stored.String()), &given) == nil {
			return given
		}
		return stored.String()
	case isText && !stored.IsNumber():
		return stored.Text
	}
	from.Scale = value.FreeScale
	return exactjson.Value(expr.Format{Type: from}.Append(nil, stored))
}

func plainItems(items []value.Value) []any {
	given := make([]any, len(items))
	for i, item := range items {
		if !item.IsNull() {
			given[i] = item.Text
		}
	}
	return given
}

// reshape takes a value between one, a list and a text in several languages.
func (c *converter) reshape(given any) (any, fate) {
	if c.single.Type.Kind == model.JSON {
		return given, exact
	}
	worst := exact
	if languages, ok := given.(map[string]any); ok && c.to.Design.Multilingual {
		for language, text := range languages {
			var f fate
			languages[language], f = c.fit(text)
			worst = max(worst, f)
		}
		return languages, worst
	} else if ok && c.from.Design.Multilingual {
		label := model.Label{}
		for language, text := range languages {
			label[language] = fmt.Sprint(text)
		}
		if given = label.In(model.DefaultLanguage, ""); len(label) > 1 {
			worst = approximate
		}
	}
	items, isList := given.([]any)
	if !isList || !c.from.Type.List && !c.to.Type.List {
		items = []any{given}
	}
	kept := []any{}
	for _, item := range items {
		fitted, f := c.fit(item)
		if worst = max(worst, f); fitted != nil {
			kept = append(kept, fitted)
		}
	}
	switch {
	case c.to.Type.List:
		return kept, worst
	case len(kept) == 0:
		return nil, worst
	case len(kept) > 1:
		worst = max(worst, approximate)
	}
	if c.to.Design.Multilingual {
		return map[string]any{model.DefaultLanguage: kept[0]}, worst
	}
	return kept[0], worst
}

// paddedNumber is a text such as a postal code, whose zeros or sign a number would not keep.
var paddedNumber = regexp.MustCompile(`^\s*(\+|-?0\d)`)

// fit returns one value as the new type takes it, or else the nearest that it does, or else nil.
func (c *converter) fit(given any) (any, fate) {
	if given == nil {
		return nil, exact
	}
	given = c.respell(given)
	outcome := exact
	stored, refused := entities.Accept(c.single, c.dialect, given)
	if text, ok := given.(string); ok && c.single.Type.Kind.IsNumber() && paddedNumber.MatchString(text) {
		outcome = approximate
	}
	if refused != nil {
		given, outcome = c.nearest(fmt.Sprint(given)), approximate
		stored, refused = entities.Accept(c.single, c.dialect, given)
	}
	if refused != nil || stored.IsNull() || !c.exists(stored) {
		return nil, unfit
	}
	return given, outcome
}

// respell gives a value the form in which the new type takes it, where that loses nothing.
func (c *converter) respell(given any) any {
	kind := c.single.Type.Kind
	switch v := given.(type) {
	case bool:
		if kind.IsNumber() {
			return json.Number(value.Bool(v).String())
		}
	case map[string]any, []any:
		given = string(exactjson.Encode(v))
	}
	switch kind {
	case model.Binary:
		return base64.StdEncoding.EncodeToString(fmt.Append(nil, given))
	case model.Text:
		return fmt.Sprint(given)
	default:
		return given
	}
}

// nearest rounds a number, cuts a text, or takes the day of a time.
func (c *converter) nearest(text string) any {
	switch kind := c.single.Type.Kind; {
	case kind == model.Text && c.single.Length > 0 && utf8.RuneCountInString(text) > c.single.Length && utf8.ValidString(text):
		return string([]rune(text)[:c.single.Length])
	case kind == model.Date:
		if moment, ok := value.ParseMoment(text); ok {
			return value.Moment{Micros: moment.Date()}.ISO()
		}
	case kind.IsNumber() && c.to.Design.Type != model.ReferenceType && c.single.Reference == nil:
		if number, ok := value.Text(text).Decimal(); ok {
			return c.rounded(number)
		}
	}
	return nil
}

func (c *converter) rounded(number *apd.Decimal) any {
	halfUp := apd.BaseContext.WithPrecision(100)
	halfUp.Rounding = apd.RoundHalfUp
	to := c.single.Type
	if to.Kind != model.Float && to.Scale != value.FreeScale {
		if _, err := halfUp.Quantize(number, number, int32(-to.Scale)); err != nil {
			return nil
		}
	}
	if to.Kind == model.Float || to.Kind == model.Decimal && c.dialect == store.SQLite {
		if _, err := halfUp.WithPrecision(value.Digits).Round(number, number); err != nil {
			return nil
		}
	}
	return json.Number(number.String())
}
