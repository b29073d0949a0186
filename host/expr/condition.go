package expr

// True and False avoid the keywords, which SQLite would take for columns of those names.
const (
	True  = "(1=1)"
	False = "(1=0)"
)

// NotTrue is the condition that another is false or null.
func NotTrue(condition string) string { return "(NOT coalesce(" + condition + ", " + False + "))" }

// All joins conditions with AND. An empty condition is true.
func All(conditions ...string) string { return join(conditions, " AND ", True) }

// Any joins conditions with OR. An empty condition is false.
func Any(conditions ...string) string { return join(conditions, " OR ", False) }

// join builds a balanced tree, because SQLite bounds an expression's depth.
func join(conditions []string, operator, neutral string) string {
	switch len(conditions) {
	case 0:
		return neutral
	case 1:
		if conditions[0] == "" {
			return neutral
		}
		return conditions[0]
	}
	left, right := join(conditions[:len(conditions)/2], operator, neutral), join(conditions[len(conditions)/2:], operator, neutral)
	switch neutral {
	case left:
		return right
	case right:
		return left
	}
	return "(" + left + operator + right + ")"
}
