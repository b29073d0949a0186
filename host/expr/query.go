package expr

import (
	"strconv"
	"strings"
	"time"

	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// The limits of one call, over all its expressions.
const (
	// MaxJoins bounds the references followed in one statement. SQLite joins 64 tables at most.
	MaxJoins = 48
	// MaxHops bounds one dotted path.
	MaxHops = 12
	// MaxArguments bounds the literals and parameters, below both engines' own bounds.
	MaxArguments = 32_000
	// maxProducts keeps a product of products inside PostgreSQL's numeric.
	maxProducts = 200
	// maxSQL stops the growth of SQL in which a part is repeated at every level.
	maxSQL = 2 << 20
	// maxWork bounds the bytes of SQL and of values over all the parts of all expressions.
	maxWork = 32 << 20
	// maxPattern keeps `like` within PostgreSQL's stack.
	maxPattern = 4000
)

// Context is what expressions may name besides properties.
type Context struct {
	Params map[string]any
	// User gives $user.KEY. It is nil where a rule is only checked, for no user.
	User func(key string) (string, bool)
	Now  time.Time
	// Whole makes outputs select binary values, not just their sizes.
	Whole bool
}

// Query compiles the expressions of one call. It keeps its first error and
// carries on with nulls, so check [Query.Err] before running what it made.
type Query struct {
	model    *model.Model
	context  Context
	postgres bool

	args     []value.Value
	aliases  int
	products int
	work     int
	// current and at are the expression and the place in it that an error would name.
	current *Expression
	at      int
	err     *abi.Error

	// language is the one in which labels and multilingual texts are wanted, if not the default.
	language   string
	readsClock bool
	formulas   map[*model.Property]*Expression
	// checker is set while a formula is checked, and formulaDepth is then the nesting of those that it uses.
	checker      *checker
	formulaDepth int
}

// NewQuery starts a query on a model.
func NewQuery(m *model.Model, context Context) *Query {
	return &Query{model: m, context: context, postgres: m.Dialect == store.Postgres}
}

// Err returns the first error.
func (q *Query) Err() error {
	if q.err == nil {
		return nil
	}
	return q.err
}

// Advise puts a further cure before that of an invalid expression, if there has been one.
func (q *Query) Advise(cure string) {
	if q.err != nil && q.err.Code == abi.CodeInvalid && !strings.HasPrefix(q.err.Hint, cure) {
		q.err = q.err.WithHint("%s; otherwise %s", cure, q.err.Hint)
	}
}

// Fail records an error, and returns the null that stands in for what failed.
func (q *Query) Fail(err *abi.Error) Term {
	if q.err == nil {
		if q.err = err; q.current != nil {
			q.err = q.current.locate(err, q.at)
		}
	}
	return nullTerm
}

func (q *Query) invalid(cure, format string, args ...any) Term {
	err := abi.Errorf(abi.CodeInvalid, format, args...)
	err.Hint = cure
	return q.Fail(err)
}

func (q *Query) tooLarge(format string, args ...any) Term {
	return q.Fail(abi.Errorf(abi.CodeLimit, format, args...).WithHint("write it more simply, or split the call into several"))
}

// charge counts a term against the call's limits.
func (q *Query) charge(t Term) Term {
	if q.work += len(t.sql) + len(t.literal.Text); len(t.sql) > maxSQL || q.work > maxWork {
		return q.tooLarge("the expression is too large")
	}
	if q.products > maxProducts {
		return q.tooLarge("the call multiplies or divides more than %d times", maxProducts)
	}
	return t
}

// within compiles a part of an expression, whose errors then name it.
func (q *Query) within(e *Expression, compile func() Term) Term {
	outer, at := q.current, q.at
	defer func() { q.current, q.at = outer, at }()
	q.current, q.at = e, 0
	return compile()
}

// ReadsClock reports whether what has been compiled depends on the time, and so must not be used again.
func (q *Query) ReadsClock() bool { return q.readsClock }

func (q *Query) now() int64 {
	q.readsClock = true
	return q.context.Now.UnixMicro()
}

// Postgres reports whether the query is for PostgreSQL.
func (q *Query) Postgres() bool { return q.postgres }

// Pick returns the SQL for the query's dialect.
func (q *Query) Pick(sqlite, postgres string) string {
	if q.postgres {
		return postgres
	}
	return sqlite
}

// Bind returns SQL that stands for a value. PostgreSQL infers its type from its place.
func (q *Query) Bind(v value.Value) string {
	if q.args = append(q.args, v); len(q.args) > MaxArguments {
		q.tooLarge("the call has more than %d values", MaxArguments)
	}
	return mark + strconv.Itoa(len(q.args)-1) + mark
}

// mark encloses the index of an argument. No name can hold it.
const mark = "\x00"

// Statement numbers the arguments that sql uses, which need not be all that were bound.
func (q *Query) Statement(sql string) store.Statement {
	var text strings.Builder
	text.Grow(len(sql))
	var args []value.Value
	numbers := make([]int, len(q.args))
	for {
		before, rest, found := strings.Cut(sql, mark)
		text.WriteString(before)
		if !found {
			return store.Statement{SQL: text.String(), Args: args}
		}
		var digits string
		digits, sql, _ = strings.Cut(rest, mark)
		index, _ := strconv.Atoi(digits)
		if numbers[index] == 0 {
			args = append(args, q.args[index])
			numbers[index] = len(args)
		}
		text.WriteString(q.Pick("?", "$"))
		text.WriteString(strconv.Itoa(numbers[index]))
	}
}

// Alias returns a table alias that is not in use.
func (q *Query) Alias() string {
	q.aliases++
	return "t" + strconv.Itoa(q.aliases)
}
