package expr_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

// mistakes are filters on an invoice. A ‸ marks the position that the error must name.
var mistakes = []struct{ filter, cause, cure string }{
	{"‸totl > 5", "no property `totl` on invoice", "did you mean `total`?"},
	{`customer_id.name = ‸"Ann"`, "no property `Ann`", "text goes in 'single quotes'"},
	{"'žluť' = ‸customer.name", "no property `customer`", "did you mean `customer_id.name`?"},
	{"‸total.amount > 1", "is not a reference", "get_entity_type"},
	{"unit ‸price > 1", "unexpected `price`", `"double quotes"`},
	{"customer_id.name = 'O'‸Brien", "unexpected `Brien`", "'single quotes'"},
	{"customer_id.name = ‸'Ann", "never closed", "write ''"},
	{"total > 1 ‸&& paid", "unexpected `&`", "write `and`"},
	{"‸!paid", "unexpected `!`", "write `not`"},
	{"total > ‸?", "unexpected `?`", "`:name`"},
	{"total > ‸:mni", "no value for the parameter `:mni`", "did you mean `min`?"},
	{"total > ‸:list", "found a list", "only after `in`"},
	{"total > ‸$user.limit", "no attribute `limit`", "explain_access"},
	{`‸{"total": 5}`, "unexpected `{`", "as in SQL"},
	{"total > 1‸; drop table invoice", "unexpected `;`", "one expression"},
	{"total > 1 ‸-- big", "no comments", "leave the comment out"},
	{"total > ‸", "expected a value but found the end", "give a property"},
	{"(total > 1‸", "expected `)`", "add `)`"},
	{"1 < total ‸< 5", "unexpected `<`", "`between`"},
	{"id in ‸[1, 2]", "expected `(`", "in ('a', 'b')"},
	{"id in ‸1, 2", "expected `(`", "in ('a', 'b')"},
	{"total not ‸null", "expected `in`", "`is not null`"},
	{"total is ‸5", "expected `null`", "compare values with `=`"},
	{"case when paid then 1 else 0‸", "expected `end`", "add `end`"},
	{"‸where total > 1", "`where` is not part", "leave the word out"},
	{"total > 1 ‸order by total", "unexpected `order`", "`sort`"},
	{"total > 1 ‸limit 5", "unexpected `limit`", "the argument `limit`"},
	{"id in (‸select id from invoice)", "`select` is not part", "exists(TYPE where …)"},
	{"exists(‸SELECT 1 FROM invoice)", "`select` is not part", "exists(TYPE where …)"},
	{"‸sum(total) > 5", "`sum` cannot stand here", "aggregate_entities"},
	{"count(*) ‸from invoice", "unexpected `from`", "parentheses"},
	{"‸(1 from invoice) > 0", "there must be count", "(sum(Total) from Invoice)"},
	{"‸exists(customer)", "customer does not refer to invoice", "get_entity_type"},
	{"‸exists(invoices)", "no entity type `invoices`", "did you mean `invoice`?"},
	{"‸strftime('%Y', issued) = '2021'", "no function `strftime`", "use year()"},
	{"‸extract(year from issued) = 2021", "no function `extract`", "use year()"},
	{"‸cast(total as text) = '1'", "no function `cast`", "text()"},
	{"issued‸::date = today()", "unexpected `:`", "date()"},
	{"‸lowr(extra) > 1", "no function `lowr`", "did you mean `lower`?"},
	{"issued > ‸date('now', '-1 day')", "wrong arguments for `date`", "date(value)"},
	{"issued > ‸date('now')", "'now' is not a date", "today()"},
	{"issued ‸> 2021-01-01", "do not go together", "put a date in quotes"},
	{"issued ‸= '2021-01'", "'2021-01' is not a date", "month(…)"},
	{"issued ‸= '01/02/2021'", "is not a date", "'2021-01-31'"},
	{"issued ‸= '2021-02-30'", "is not a date", "'2021-01-31'"},
	{"month(issued) ‸= 3", "month() gives text such as '2021-03'", "like '%-03'"},
	{"quarter(issued) ‸in ('Q1', 'Q2')", "quarter() gives text such as '2021-Q1'", "quarter(…) = '2021-Q1'"},
	{"issued > today() ‸- '30 days'", "cannot be added to a date", "interval '3 months'"},
	{"issued > today() - ‸interval '1 fortnight'", "not an interval", "weeks"},
	{"total ‸> '1,000'", "'1,000' is not a number", "1234.5"},
	{"id ‸= 'A7'", "'A7' is not a number", "text(…)"},
	{"id ‸> '2021-01-31'", "is not a number", "datetime(number)"},
	{"id ‸> now()", "do not go together", "datetime(number)"},
	{"‸to_timestamp(id) > now()", "no function `to_timestamp`", "datetime(number)"},
	{"‸hour(issued) = 9", "no function `hour`", "substr("},
	{"‸weekday(issued) = 0", "no function `weekday`", "Monday"},
	{"‸floor(total) = 1", "no function `floor`", "x - x % 1"},
	{"‸exists(customer where id = invoice.id)", "does not refer to", "`in :values`"},
	{"paid ‸= 'maybe'", "not true or false", "write true or false"},
	{"paid and ‸due", "`due` (date) is not true or false", "compare it"},
	{"customer_id.token ‸= 'abc'", "not a UUID", "`like`"},
	{"‸round(total, id) > 1", "whole number of places", "round(Total, 2)"},
	{"‸substr(extra, -3) = 'a'", "from 1 up", "substr(Name, 1, 10)"},
	{"extra ‸regexp 'a'", "unexpected `regexp`", "`like`"},
}

func TestMistakesGetPositionAndCure(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		db := open(t, engine, shopSchema)
		check := func(typeName, marked, cause, cure string) {
			before, after, _ := strings.Cut(marked, "‸")
			place := fmt.Sprintf("(in filter, at position %d of `%s`)", utf8.RuneCountInString(before)+1, before+after)
			_, err := db.statement(typeName, before+after)
			got, ok := errors.AsType[*abi.Error](err)
			if !ok || got.Code != abi.CodeInvalid || !strings.Contains(got.Message, cause) || !strings.HasSuffix(got.Message, place) || !strings.Contains(got.Hint, cure) {
				t.Errorf("%s\ngot  %v\nwant %s %s; %s", marked, err, cause, place, cure)
			}
		}
		for _, mistake := range mistakes {
			check("invoice", mistake.filter, mistake.cause, mistake.cure)
		}
		check("customer", "‸invoice.total > 5", "no property `invoice`", "exists(invoice where …)")
		check("customer", "‸exists(transfer)", "more than one way", "`transfer via payer`")
	})
}
