package entities_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"cellarer/host/rights"
	"cellarer/host/store/storetest"
)

// Changes that are sent together must do just what they do when each is a call of its own.
func TestChangesInOneCallActAsInSeveral(t *testing.T) {
	const table = `CREATE TABLE %s (id integer PRIMARY KEY, code text UNIQUE, n integer CHECK (n < 1000), parent integer REFERENCES %[1]s);
		INSERT INTO %[1]s VALUES (1, 'c1', 1, NULL), (2, 'c2', 2, 1), (3, 'c3', 3, 2), (4, 'c4', 4, 3)`
	const trigger = `CREATE FUNCTION %s_pass() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			IF pg_trigger_depth() = 1 THEN UPDATE %[1]s SET n = n + 1 WHERE id = NEW.id + 1; END IF; RETURN NEW; END $$;
		CREATE TRIGGER pass AFTER UPDATE ON %[1]s FOR EACH ROW EXECUTE FUNCTION %[1]s_pass()`
	d := newDesk(t, storetest.Postgres, fmt.Sprintf(table, "plain1"), fmt.Sprintf(table, "plain2"),
		fmt.Sprintf(table, "busy1"), fmt.Sprintf(table, "busy2"), fmt.Sprintf(trigger, "busy1"), fmt.Sprintf(trigger, "busy2"))
	random := rand.New(rand.NewPCG(7, 7))
	for round := range 24 {
		name, fresh := []string{"plain", "busy"}[round%2], 10+3*round
		var changes []string
		for kind := 0; len(changes) < 12; {
			if random.IntN(4) == 0 {
				kind = random.IntN(6)
			}
			id, n := []int{1, 2, 3, 4, fresh, fresh + 1}[random.IntN(4+2*min(kind/3, 1))], random.IntN(1030)
			changes = append(changes, []string{
				fmt.Sprintf(`"op":"update","id":"0%d","values":{"n":%d}`, id, n),
				fmt.Sprintf(`"op":"update","id":%d,"set":{"n":"n - 1"}`, id),
				fmt.Sprintf(`"op":"update","id":%d,"set":{"n":"coalesce(parent.n, 0) - 1"}`, id),
				fmt.Sprintf(`"op":"upsert","values":{"id":%d,"code":"c%[1]d","n":%d}`, id, n),
				fmt.Sprintf(`"op":"upsert","key":["code"],"values":{"id":%d,"code":"c%[1]d","n":%d}`, id, n),
				fmt.Sprintf(`"op":"update","id":%d,"values":{"n":%d}`, id, n),
			}[kind])
		}
		_, together := d.ask("ann", "write_entities", `{"atomic":false,"changes":[{"type":"`+name+`1",`+strings.Join(changes, `},{"type":"`+name+`1",`)+`}]}`)
		want := fmt.Sprint(nil)
		for i, change := range changes {
			if _, err := d.ask("ann", "write_entities", `{"changes":[{"type":"`+name+`2",`+change+`}]}`); err != nil {
				want = strings.NewReplacer("changes[0]", fmt.Sprintf("changes[%d]", i), name+"2", name+"1").Replace(err.Error())
				break
			}
		}
		if fmt.Sprint(together) != want {
			t.Fatalf("%v\ngave %v, want %s", changes, together, want)
		}
		for _, sql := range []string{"SELECT * FROM %s ORDER BY id", `SELECT op, entity, before::jsonb::text, after::jsonb::text
			FROM _cellarer_history h JOIN _cellarer_changes c ON c.id = change WHERE type = '%s' ORDER BY serial, step`} {
			if one, several := d.rows(fmt.Sprintf(sql, name+"1")), d.rows(fmt.Sprintf(sql, name+"2")); one != several {
				t.Fatalf("%v\nleft %s\nwant %s", changes, one, several)
			}
		}
	}
}

// A call with an idempotency key has its history written here, and the others by the source.
func TestPostgreSQLRecordsNewEntitiesAsCellarerDoes(t *testing.T) {
	d := newDesk(t, storetest.Postgres, `CREATE DOMAIN small AS smallint; CREATE TABLE t (id AUTO PRIMARY KEY, "X" small, big bigint, flag boolean, bytes bytea,
		single real, double float8, exact numeric(8,3), "a ""b" text, day date, moment timestamptz, u uuid, doc jsonb, raw json, list text[], numbers float8[],
		nan float8 DEFAULT 'NaN', low real DEFAULT '-Infinity', high float8 DEFAULT 'Infinity', zero float8 DEFAULT '-0', twice integer GENERATED ALWAYS AS ("X" * 2) STORED)`)
	change := regexp.MustCompile(`"change_id":"[^"]*"|"at":"[^"]*"|"id":\d+|"next_cursor":"[^"]*"`)
	for _, values := range []string{
		`{"X":null}`, `{"double":1e300,"single":100,"flag":false,"bytes":"","a \"b":"","list":[],"doc":"text"}`,
		`{"X":-3,"big":"9223372036854775807","flag":true,"bytes":"AP8=","single":0.1,"double":-2,"exact":1.5,"a \"b":"\"\\\n\u0001\u2028é😀","day":"2026-02-01",
			"moment":"2026-02-01T10:00:00.5+02:00","u":"0190a1b2-c3d4-7e5f-8a9b-0c1d2e3f4a5b","doc":{"a":[1.50,null]},"raw":[1],"list":["a,b","NULL"],"numbers":[1,0.5]}`,
	} {
		create, want := func(int) string { return `{"op":"create","type":"t","values":` + values + `}` }, ""
		for _, args := range []string{fmt.Sprintf(`{"idempotency_key":"%d",%s`, len(values), benchChanges(1, create)[1:]), benchChanges(1, create), benchChanges(51, create)} {
			made := `{"change_id":"` + d.must("ann", "write_entities", args) + `"`
			history, err := d.ask("ann", "get_history", made+`,"limit":1}`)
			d.Check(err)
			if history, _, _ = strings.Cut(change.ReplaceAllString(history, ""), `"more"`); want == "" {
				want = history
			} else if history != want {
				t.Errorf("the history is %s\nwant %s", history, want)
			}
			d.must("ann", "undo_change", made+"}") // which compares the recorded values with the stored ones
		}
	}
	d.play(deskStep{sql: "SELECT count(*) FROM t", rows: "0"})
}

func TestACreateThatIsSentWithItsCommitObeysTheLatestRights(t *testing.T) {
	d := newDesk(t, storetest.Postgres, "CREATE TABLE t (id AUTO PRIMARY KEY, owner text)")
	d.Grant("db", rights.Grant{Type: "t", To: "bob", Can: rights.Read | rights.Create, Where: "owner = $user.name"})
	create := func(owner, want string) deskStep {
		return deskStep{user: "bob", args: `{"op":"create","type":"t","id":"$new","values":{"owner":"` + owner + `"}}`, want: want}
	}
	const counts = "SELECT (SELECT count(*) FROM t), (SELECT count(*) FROM _cellarer_history), (SELECT count(*) FROM _cellarer_changes)"
	d.play(create("bob", `"$new":100`), create("ann", "forbidden: changes[0]").leaves(counts, "1|1|1"))
	storetest.Exec(t, d.location, "UPDATE _cellarer_policy SET version = version + 1, policy = replace(policy, '$user.name', '''cy''')") // as another node would
	d.play(create("bob", "forbidden: changes[0]").leaves(counts, "1|1|1"))
}

func TestAnUndoPassesALongRunOfChangesThatChangedNothing(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		d := newDesk(t, engine, "CREATE TABLE t (id integer PRIMARY KEY, n integer); INSERT INTO t VALUES (1, 0)")
		args := benchChanges(600, func(i int) string { return fmt.Sprintf(`{"op":"update","type":"t","id":1,"values":{"n":%d}}`, 1+i/599) })
		d.play(deskStep{args: args, keep: "all", sql: "SELECT n FROM t", rows: "2"}, undoOf("all", `"updated":2`).leaves("SELECT n FROM t", "0"))
	})
}
