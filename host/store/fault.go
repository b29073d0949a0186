package store

import "cellarer/sdk/abi"

// Cause is why a source refused a statement, in the same terms for both engines.
type Cause uint8

// The causes that callers tell apart.
const (
	CauseOther Cause = iota
	// CauseSchema: a table or column is not, or no longer, as the statement assumes.
	CauseSchema
	// CauseValue: a value does not fit its type.
	CauseValue
	CauseNotNull
	CauseUnique
	CauseReference
	CauseCheck
	// CauseTrigger: a trigger of the source raised an error.
	CauseTrigger
	// CauseDenied: the source's own permissions forbid the statement.
	CauseDenied
	// CauseContention: another transaction was in the way.
	CauseContention
)

// Fault is a source's refusal of a statement. Its text is the engine's own and
// may hold data, so it is not for every caller's eyes.
type Fault struct {
	Cause   Cause
	Message string
	// Detail is what PostgreSQL adds to its message.
	Detail string
	// Table, Constraint and Columns name what was broken, as far as the engine says.
	Table      string
	Constraint string
	Columns    []string
}

func (f *Fault) Error() string { return f.Message }

func unavailable(format string, args ...any) *abi.Error {
	return abi.Errorf(abi.CodeUnavailable, format, args...)
}
