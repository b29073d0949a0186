package ddl

import (
	"encoding/hex"
	"encoding/json"
	"regexp"
	"strings"

	"cellarer/host/entities"
	"cellarer/host/exactjson"
	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/host/value"
)

// clockDefault is the one default of a kind that is no fixed value.
type clockDefault struct {
	spelled string
	// declared is its SQL in each dialect: UTC, whatever the zone of the session that writes.
	declared [2]string
}

var (
	clockDefaults = map[model.Kind]clockDefault{
		model.Date:     {`"today()"`, [2]string{"CURRENT_DATE", "((now() AT TIME ZONE 'UTC')::date)"}},
		model.DateTime: {`"now()"`, [2]string{"CURRENT_TIMESTAMP", "date_trunc('second', now() AT TIME ZONE 'UTC')"}},
	}
	clockPattern = regexp.MustCompile(`^(?i)\(*(current_date|current_timestamp|now\(\)|date(time)?\('now'\))\)*$`)
	// callerPattern is how a row rule spells the caller. As a default it would be stored as it stands.
	callerPattern = regexp.MustCompile(`^"\$user(\.\w+)?"$`)
	// literalPattern also takes the casts that PostgreSQL adds.
	literalPattern = regexp.MustCompile(`^(?is)\(*(?:'((?:[^']|'')*)'|([-+]?\d[\d.e+-]*)|(true|false))\)*(?:::[\w ."]+(?:\([\d,]+\))?(?:\[\])?\)*)*$`)
)

// declareDefault returns SQL for the default in a column's design, or nothing.
func declareDefault(dialect store.Dialect, p *model.Property) (string, error) {
	if clock, ok := clockDefaults[p.Type.Kind]; ok && !p.Type.List && string(p.Design.Default) == clock.spelled {
		if p.Zoned {
			return "now()", nil
		}
		return clock.declared[dialect], nil
	}
	if callerPattern.Match(p.Design.Default) {
		return "", invalid("set it in a before_save script: `entity."+p.Name+" ??= user.name`", "the default of `%s` is a fixed value, and cannot be the caller", p.Name)
	}
	stored, err := fixedDefault(dialect, p)
	return literal(dialect, stored), err
}

// fixedDefault returns the value that the default in a column's design is stored as.
func fixedDefault(dialect store.Dialect, p *model.Property) (value.Value, error) {
	if len(p.Design.Default) == 0 {
		return value.Value{}, nil
	}
	var given any
	if exactjson.Decode(p.Design.Default, &given) != nil {
		return value.Value{}, invalid("", "the default of `%s` is not JSON", p.Name)
	}
	stored, refused := entities.Accept(p, dialect, given)
	if refused != nil {
		return stored, invalid(`give a value of that type, or null for none; a date may have "today()", and a datetime "now()"`, "the default does not fit: %s", refused.Message)
	}
	return stored, nil
}

func literal(dialect store.Dialect, v value.Value) string {
	switch {
	case v.IsNull():
		return ""
	case v.Class == value.ClassBlob:
		return [...]string{store.SQLite: "x'", store.Postgres: `'\x`}[dialect] + hex.EncodeToString([]byte(v.Text)) + "'"
	case v.IsNumber() && dialect == store.SQLite:
		return v.String()
	}
	return quoteText(v.String())
}

func quoteText(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// readDefault returns a column's default as a design would give it, or nil if no design could.
func readDefault(p *model.Property) json.RawMessage {
	if clock, ok := clockDefaults[p.Type.Kind]; ok && clockPattern.MatchString(p.DeclaredDefault) {
		return json.RawMessage(clock.spelled)
	}
	parts := literalPattern.FindStringSubmatch(p.DeclaredDefault)
	if parts == nil || p.Credential || p.Type.Kind == model.Binary {
		return nil
	}
	stored := value.Text(strings.ReplaceAll(parts[1], "''", "'"))
	switch {
	case parts[2] != "":
		stored = value.Text(parts[2]).Number()
	case parts[3] != "":
		stored = value.Bool(strings.EqualFold(parts[3], "true"))
	}
	spelled := expr.FormatOf(p).Append(nil, stored)
	if accepted, refused := entities.Accept(p, store.Postgres, exactjson.Value(spelled)); refused != nil || accepted.IsNull() {
		return nil
	}
	return spelled
}
