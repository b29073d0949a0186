package expr

import (
	"fmt"
	"regexp"
	"strconv"
	"time"

	"cellarer/host/model"
	"cellarer/host/value"
)

// bucket is a period of a time. Grouping by it need not name the period of every row.
type bucket struct {
	period value.Period
	time   Term
}

var postgresPeriods = map[value.Period]struct{ unit, format string }{
	value.Year: {"year", `YYYY`}, value.Quarter: {"quarter", `YYYY-"Q"Q`}, value.Month: {"month", `YYYY-MM`}, value.Week: {"week", `IYYY-"W"IW`},
}

func (q *Query) period(period value.Period, t Term) Term {
	whole := q.as(t, model.DateTime)
	t = q.inCalendar(whole)
	named := Term{Type: textType, bucket: &bucket{period, t}, coarsens: &whole}
	named.sql = q.Pick("cl_period("+t.sql+", "+strconv.Itoa(int(period))+")", "to_char("+t.sql+", '"+postgresPeriods[period].format+"')")
	if period == value.Year {
		named.Type, named.sql = integerType, named.sql+q.Pick("", "::int")
	}
	return named
}

// periodName also admits a year alone, which is a fit bound: month(d) >= '2021'.
var periodName = regexp.MustCompile(`^\d{4}`)

// checkPeriod refuses month(d) = 3 and its like, which would quietly match nothing.
func (q *Query) checkPeriod(period, other Term) {
	b := period.bucket
	if b == nil || b.period == value.Year || other.isNull() {
		return
	}
	if other.isNumber() || other.isTime() || other.constant && !periodName.MatchString(other.literal.Text) {
		unit, example := postgresPeriods[b.period].unit, b.period.Of(time.Date(2021, 3, 15, 0, 0, 0, 0, time.UTC).UnixMicro()).Text
		q.invalid(fmt.Sprintf("write %[1]s(…) = '%[2]s', or %[1]s(…) like '%%%[3]s' for any year", unit, example, example[len("2021"):]),
			"%s() gives text such as '%s'", unit, example)
	}
}
