package expr

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"

	"cellarer/host/store"
	"cellarer/host/value"
)

// ParseList reads a list as either engine stores it: its items, and the size of each dimension.
func ParseList(list value.Value) (items []value.Value, sizes []int, ok bool) {
	var members []json.RawMessage
	if !strings.HasPrefix(list.Text, "[") || json.Unmarshal([]byte(list.Text), &members) != nil {
		return store.ParseList(list.Text)
	}
	items = make([]value.Value, len(members))
	for i, member := range members {
		var text string
		switch number := value.Text(string(member)).Number(); {
		case member[0] == 'n':
		case member[0] == 't' || member[0] == 'f':
			items[i] = value.Bool(member[0] == 't')
		case number.IsNumber():
			items[i] = number
		case json.Unmarshal(member, &text) == nil:
			items[i] = value.Text(text)
		default:
			items[i] = value.Text(string(member))
		}
	}
	return items, []int{len(items)}, true
}

// SpellList writes stored values as a list of one dimension, as an engine stores it.
func SpellList(dialect store.Dialect, items []value.Value) (value.Value, error) {
	if dialect == store.Postgres {
		return store.SpellList(items)
	}
	members := make([][]byte, len(items))
	for i, item := range items {
		switch item.Class {
		case value.ClassInteger:
			members[i] = strconv.AppendInt(nil, item.Int, 10)
		case value.ClassReal:
			members[i] = strconv.AppendFloat(nil, item.Real, 'g', -1, 64)
		case value.ClassNull:
			members[i] = []byte("null")
		default:
			members[i] = AppendString(nil, item.Text)
		}
	}
	return value.Text("[" + string(bytes.Join(members, []byte{','})) + "]"), nil
}
