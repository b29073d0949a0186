package entities_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"cellarer/host/store/storetest"
)

const plainSchema = `CREATE TABLE item (id integer PRIMARY KEY, parent integer REFERENCES item, qty bigint, price numeric(10,2),
		rate numeric, weight double precision, name text, paid boolean, due date, stamp timestamp);
	CREATE INDEX by_parent ON item (parent); CREATE INDEX by_price ON item (price); CREATE INDEX by_due ON item (due);
	CREATE INDEX by_stamp ON item (stamp); CREATE INDEX by_qty ON item (qty)`

// plainKind is the type of a generated expression.
type plainKind int

const (
	plainBooleans plainKind = iota
	plainIntegers
	plainDecimals
	plainTexts
	plainDates
	plainStamps
	plainKinds
)

var plainColumns = []struct {
	name string
	kind plainKind
}{
	{"qty", plainIntegers}, {"price", plainDecimals}, {"rate", plainDecimals}, {"weight", plainDecimals},
	{"name", plainTexts}, {"paid", plainBooleans}, {"due", plainDates}, {"stamp", plainStamps},
}

// plainSamples are few, so that values meet, and lie where rounding, case and the calendar have their edges.
var plainSamples = [plainKinds][]string{
	plainBooleans: {"true", "false"},
	plainIntegers: {"0", "1", "2", "3", "-1", "-7", "10", "25", "366"},
	plainDecimals: {"0.1", "0.2", "0.3", "1", "0", "2.5", "-2.5", "1.15", "0.99", "18.4", "18.5", "-0.01", "104.35"},
	plainTexts:    {"a", "A", "", "ab", " b ", "B%", "a_", "%a%", "Žluť", "žLUŤ", "it's", `a\`, "é", "Z", "😀", "%"},
	plainDates:    {"2021-01-31", "2021-01-01", "2020-12-31", "2020-02-29", "2021-03-01", "2021-01-04", "1969-12-31", "2021-10-02"},
	plainStamps: {"2021-01-31T00:00:00", "2021-01-31T23:59:59.999999", "2021-01-01T00:30:00", "2020-12-31T23:30:00", "2020-02-29T12:00:00",
		"2021-03-01T09:30:00", "1969-12-31T18:00:00.5", "2021-10-02T06:00:00"},
}

func (kind plainKind) parse(sample string) any {
	switch kind {
	case plainBooleans:
		return sample == "true"
	case plainIntegers, plainDecimals:
		return plainNumber(sample)
	case plainDates, plainStamps:
		t, _ := time.Parse("2006-01-02T15:04:05"[:min(len(sample), 19)], sample)
		return plainTime{t, kind == plainDates}
	default:
		return sample
	}
}

func (kind plainKind) literal(sample string) string {
	if kind < plainTexts {
		return sample
	}
	return "'" + strings.ReplaceAll(sample, "'", "''") + "'"
}

type plainItem struct {
	id       int
	values   map[string]any
	parent   *plainItem
	children []*plainItem
}

// plainItems returns the same entities each time, with the SQL that stores them.
func plainItems(engine storetest.Engine) (items []*plainItem, script string) {
	random := rand.New(rand.NewPCG(1, 2))
	var rows []string
	for id := 1; id <= 40; id++ {
		item, cells := &plainItem{id: id, values: map[string]any{}}, []string{fmt.Sprint(id), "NULL"}
		if id > 4 {
			item.parent = items[random.IntN(len(items)/2)]
			item.parent.children, cells[1] = append(item.parent.children, item), fmt.Sprint(item.parent.id)
		}
		for _, column := range plainColumns {
			samples, cell := plainSamples[column.kind], "NULL"
			if sample := samples[random.IntN(len(samples))]; random.IntN(6) > 0 {
				item.values[column.name], cell = column.kind.parse(sample), column.kind.literal(sample)
			}
			if t, ok := item.values[column.name].(plainTime); ok && engine == storetest.SQLite {
				cell = t.spelled(id)
			}
			cells = append(cells, cell)
		}
		items, rows = append(items, item), append(rows, "("+strings.Join(cells, ", ")+")")
	}
	return items, "INSERT INTO item VALUES " + strings.Join(rows, ", ")
}

// spelled returns SQL for one of the ways in which programs store a time in SQLite.
func (t plainTime) spelled(way int) string {
	layouts := []string{"2006-01-02", "2006-1-2", "2.1.2006", "Jan 2, 2006", "2006/01/02"}
	layout := layouts[way%len(layouts)]
	if !t.isDate || way%2 == 0 {
		layout += " 15:04:05.999999"
	}
	if way%7 == 0 && t.Nanosecond() == 0 {
		return fmt.Sprint(t.Unix())
	}
	return "'" + t.Format(layout) + "'"
}
