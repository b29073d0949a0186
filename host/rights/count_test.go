package rights_test

import (
	"fmt"
	"testing"

	"cellarer/host/gate"
	"cellarer/host/rights"
	"cellarer/sdk/abi"
)

func TestABoundedCountCountsOnlyWhatIsReadable(t *testing.T) {
	t.Parallel()
	inOffice(t, func(t *testing.T, o *office) {
		o.grant(rights.Grant{Type: "memo", To: "ann", Can: rights.Read, Where: "author = 'bob'"})
		ann, err := o.Identity.Caller(t.Context(), "db", "ann")
		o.Check(err)
		call := &gate.Call{Caller: ann, Capabilities: abi.Capabilities{abi.DataRead: {abi.AllTypes}}}
		for args, want := range map[string]string{
			`{"type":"memo","most":1}`:    `{"count":1}`,
			`{"type":"memo","most":9}`:    `{"count":2}`,
			`{"type":"memo"}`:             "1 or more",
			`{"type":"payroll","most":9}`: "no entity type",
		} {
			result, err := o.Gate.Do(t.Context(), call, "count_entities", []byte(args))
			holds(t, fmt.Sprint(string(result), err), want)
		}
	})
}
