package transfer

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"cellarer/host/model"
	"cellarer/host/suggest"
	"cellarer/host/transfer/sheet"
	"cellarer/host/transfer/spelling"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// kinds are those that a new property may have.
var kinds = []model.Kind{model.Text, model.Integer, model.Decimal, model.Float, model.Boolean, model.Date, model.DateTime}

// column is a column of the file on its way to a property.
type column struct {
	index            int
	header, property string
	// kind is Any until the option, the property or the cells have settled it.
	kind  model.Kind
	scale int
	// design is that of an existing property.
	design *model.PropertyDesign
	// refers says that the property is a reference.
	refers bool
	// chosen remembers what the cells of a choice have meant.
	chosen map[string]string
	// isNew says that the property is made for this column.
	isNew bool
	mark  spelling.Mark
	order spelling.Order
	profile
}

// isNewKey reports whether the column becomes the key of a new type.
func (c *column) isNewKey() bool { return c.isNew && strings.EqualFold(c.property, "id") }

func (t *table) makeColumns() error {
	for i, header := range t.headers {
		if header == "" {
			header = fmt.Sprintf("column_%d", i+1)
		}
		t.columns = append(t.columns, &column{index: i, header: header, property: header})
	}
	for _, header := range slices.Sorted(maps.Keys(t.options.ColumnTypes)) {
		c, err := t.column("--column-type", header)
		if err != nil {
			return err
		}
		name := t.options.ColumnTypes[header]
		i := slices.IndexFunc(kinds, func(k model.Kind) bool { return k.String() == name })
		if i < 0 {
			return abi.Errorf(abi.CodeInvalid, "--column-type: no type %q", name).WithHint("use one of %s", kinds)
		}
		c.kind = kinds[i]
	}
	for _, header := range t.options.SerialDates {
		c, err := t.column("--serial-dates", header)
		if err != nil {
			return err
		}
		t.serials = append(t.serials, c.index)
	}
	for _, header := range slices.Sorted(maps.Keys(t.options.Map)) {
		c, err := t.column("--map", header)
		if err != nil {
			return err
		}
		c.property = t.options.Map[header]
	}
	t.columns = slices.DeleteFunc(t.columns, func(c *column) bool { return c.property == "" })
	return nil
}

// column finds the column that an option names.
func (t *table) column(option, header string) (*column, error) {
	var headers []string
	for _, c := range t.columns {
		headers = append(headers, c.header)
	}
	if i := findName(header, headers); i >= 0 {
		return t.columns[i], nil
	}
	missing := abi.Errorf(abi.CodeInvalid, "%s: the file has no column `%s`", option, header).WithHint("it has `%s`", strings.Join(headers, "`, `"))
	return nil, suggest.For(missing, header, headers)
}

// findName returns the place of a name, or of the only one that differs from it
// in case, or else also in accents and separators; or -1.
func findName(name string, names []string) int {
	squeeze := func(name string) string { return strings.Join(value.Words(name), "") }
	for _, fold := range []func(string) string{strings.TrimSpace, strings.ToLower, squeeze} {
		wanted := fold(name)
		matches := func(candidate string) bool { return wanted != "" && fold(candidate) == wanted }
		if i := slices.IndexFunc(names, matches); i >= 0 {
			if slices.ContainsFunc(names[i+1:], matches) {
				return -1
			}
			return i
		}
	}
	return -1
}

// checkDistinct refuses two columns for one property.
func (t *table) checkDistinct() error {
	seen := map[string]*column{}
	for _, c := range t.columns {
		if other := seen[strings.ToLower(c.property)]; other != nil {
			return abi.Errorf(abi.CodeInvalid, "columns %d and %d are both `%s`", other.index+1, c.index+1, c.property).
				WithHint("rename one in the file, or name them all with --header-row and --columns")
		}
		seen[strings.ToLower(c.property)] = c
	}
	return nil
}

// sighting is a cell and its row.
type sighting struct {
	row  int
	cell sheet.Cell
}

func (s *sighting) keepFirst(seen sighting) {
	if s.row == 0 {
		*s = seen
	}
}

func (c *column) fault(at sighting, format string, args ...any) *abi.Error {
	return sheet.RowError(at.row, "%.60q in `%s` %s", at.cell.Text, c.header, fmt.Sprintf(format, args...))
}

// asText spells the option that keeps the column as text.
func (c *column) asText() string { return fmt.Sprintf("--column-type %q", c.header+"=text") }
