package model

// Kind is what a value means.
type Kind uint8

// The kinds.
const (
	// Any is the kind of null, and of a SQLite column with no declared type.
	Any Kind = iota
	Boolean
	Integer
	Decimal
	Float
	Text
	Date
	DateTime
	UUID
	JSON
	Binary
)

var kindNames = [...]string{"any", "boolean", "integer", "decimal", "float", "text", "date", "datetime", "uuid", "json", "binary"}

func (k Kind) String() string { return kindNames[k] }

// IsNumber reports whether values of the kind are numbers.
func (k Kind) IsNumber() bool { return k == Integer || k == Decimal || k == Float }

// IsTime reports whether values of the kind are dates or date-times.
func (k Kind) IsTime() bool { return k == Date || k == DateTime }

// Type is the type of a property or an expression.
type Type struct {
	Kind Kind
	// Scale is a decimal's number of places, or [value.FreeScale].
	Scale int
	// List makes it a list of values of the kind.
	List bool
}
