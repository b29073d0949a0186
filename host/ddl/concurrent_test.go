package ddl_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

func TestReadersAndWritersGoOnThroughConversions(t *testing.T) {
	each(t, people, func(s *site) {
		token := s.host.Token("db", "Administrator", identity.ScopeRead|identity.ScopeWrite)
		s.Client = s.host.Connect("db", token)
		reader, writer := s.host.Connect("db", token), s.host.Connect("db", token)
		done := make(chan struct{})
		var callers sync.WaitGroup
		defer callers.Wait()
		defer close(done)
		repeat := func(client *hosttest.Client, tool, args, want string) {
			for {
				if got, err := client.Try(tool, args); !strings.Contains(got, want) {
					s.t.Errorf("%s gave %s %v", tool, got, err)
					return
				}
				select {
				case <-done:
					return
				default:
				}
			}
		}
		callers.Go(func() { repeat(reader, "search_entities", `{"type": "person", "limit": 0}`, `"count":3`) })
		callers.Go(func() {
			repeat(writer, "write_entities", `{"changes": [{"op": "update", "type": "person", "id": 2, "values": {"age": "8"}}]}`, `"change_id"`)
		})
		for i := range 6 {
			s.model(add(fmt.Sprint("person.p", i), `"type": "text"`), change("person.age", []string{`"type": "text"`, `"type": "integer"`}[i%2]))
		}
	})
}

func TestAChangeGivesUpOnALockedTable(t *testing.T) {
	t.Parallel()
	s := attach(t, storetest.Postgres, people)
	other := storetest.Connect(t, s.location)
	defer other.Close()
	tx, err := other.BeginTx(t.Context(), nil)
	s.host.Check(err)
	_, err = tx.ExecContext(t.Context(), "SELECT FROM person")
	s.host.Check(err)
	if err := s.Fail("write_model", "{"+add("person.x", `"type": "text"`)+"}"); err.Code != abi.CodeUnavailable || !strings.Contains(err.Message, "locked") {
		t.Errorf("got %v", err)
	}
	s.host.Check(tx.Rollback())
	s.model(add("person.x", `"type": "text"`))
}
