package ddl_test

import (
	"strings"
	"testing"

	"cellarer/host/identity"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/store"
	"cellarer/host/textindex"
)

func undo(change string) string { return `{"change_id": "` + change + `"}` }

func TestANamesakeOfADroppedTypeInheritsNothing(t *testing.T) {
	each(t, people, func(s *site) {
		deal := create(item("entity_type", "deal", ""), item("property", "deal.number", `"type": "counter"`), item("property", "deal.scan", `"type": "file"`))
		s.model(deal)
		s.host.AddMember(identity.Member{Database: "db", Name: "jane"})
		both := s.write(`{"op": "create", "type": "deal", "values": {"scan": {"name": "a.txt", "text": "one"}}}, {"op": "update", "type": "person", "id": 1, "values": {"age": 37}}`)
		s.write(`{"op": "update", "type": "deal", "id": 1, "values": {"scan": {"name": "b.txt", "text": "two"}}}`)
		s.host.Grant("db", rights.Grant{Type: "deal", To: "jane", Can: rights.Read})
		s.Call("share_entity", `{"type": "deal", "id": 1, "with": "jane", "level": "viewer"}`)
		for _, on := range []string{"deal", "deal", "person"} {
			s.Call("write_attachment", `{"type": "`+on+`", "id": 1, "name": "n.txt", "text": "words"}`)
		}

		s.refuses("would lose data in 1 entity", drop("entity_type", "deal"))
		s.model(drop("entity_type", "deal"), losing)
		s.sql(`SELECT (SELECT count(*) FROM _cellarer_contents), (SELECT count(*) FROM _cellarer_attachments), (SELECT count(*) FROM _cellarer_shares),
			(SELECT count(*) FROM _cellarer_counters), (SELECT count(*) FROM _cellarer_design), (SELECT count(*) FROM _cellarer_history WHERE type <> 'person')`, "1|1|0|0|0|0")

		s.model(deal)
		s.write(`{"op": "create", "type": "deal", "values": {}}`)
		s.holds("deal.number", `[1]`)
		s.fails("cannot be undone", "undo_change", undo(both))
		if types, _ := s.host.Client("db", "jane").Try("list_entity_types", `{}`); strings.Contains(types, "deal") {
			s.t.Errorf("jane sees %s", types)
		}
	})
}

func TestANamesakeOfADroppedPropertyHasNoHistory(t *testing.T) {
	each(t, people, func(s *site) {
		renamed := s.write(`{"op": "update", "type": "person", "id": 1, "values": {"name": "Secret", "age": 37}}`)
		s.refuses("would lose data in 3 entities", drop("property", "person.name"))
		s.model(drop("property", "person.name"), losing)
		s.model(add("person.name", `"type": "integer"`))
		if history := s.Call("get_history", `{"type": "person"}`); !strings.Contains(history, `"before":{"age":36},"after":{"age":37}`) {
			s.t.Errorf("the history is %s", history)
		}
		s.Call("undo_change", undo(renamed))
		s.sql("SELECT age, name FROM person WHERE id = 1", "36|<nil>")
		s.model(drop("property", "person.name")) // it is empty
	})
}

func TestAChangeCanBeUndoneAfterAConversionThatKeptItsValues(t *testing.T) {
	each(t, people, func(s *site) {
		s.host.AddMember(identity.Member{Database: "db", Name: "jane"})
		s.exec("UPDATE person SET name = '1.5' WHERE id = 1")
		exact := s.write(`{"op": "update", "type": "person", "id": 1, "values": {"name": "2.5"}}`)
		lossy := s.write(`{"op": "update", "type": "person", "id": 2, "values": {"name": "3"}}`)
		s.Call("delete_entities", `{"type": "person", "ids": [5]}`)
		s.model(change("person.name", `"type": "decimal", "scale": 2`))

		s.Call("undo_change", undo(exact))
		s.fails("properties of person have changed", "undo_change", undo(lossy))
		s.holds("person.name", `[1.5,3]`)
		s.host.Grant("db", rights.Grant{Type: "person", To: "jane", Can: rights.Read, Where: "name > 0 or age = 7"})
		if history := s.host.Client("db", "jane").Call("get_history", `{"type": "person", "id": 5}`); !strings.Contains(history, `"age":7`) || strings.Contains(history, "Bo") {
			s.t.Errorf("the history is %s", history)
		}
	})
}

func TestIndexesAreKnownByWhatTheyAre(t *testing.T) {
	each(t, people+"; CREATE INDEX theirs ON person (name, age); CREATE TABLE code (a INTEGER NOT NULL, b INTEGER NOT NULL, UNIQUE (a, b))", func(s *site) {
		s.model(`"update": [` + item("index", "person(name,age)", `"unique": true`) + `]`)
		s.sql("INSERT INTO person VALUES (6, 'Bo', 7)", "unique")
		s.refuses("did you mean `person(name,age):unique`", drop("index", "person(name,age):uniq"))
		s.model(drop("index", "person(name,age):unique"))
		s.sql("INSERT INTO person VALUES (6, 'Bo', 7) RETURNING id", "6")
		s.refuses("is the key of code", drop("index", "code(a,b):unique"))
	})
}

func TestATextIndexFollowsItsTable(t *testing.T) {
	each(t, people, func(s *site) {
		s.model(create(item("index", "$i", `"entity_type": "person", "text": true`)))
		for _, step := range []struct{ args, words, count string }{
			{add("person.town", `"type": "text", "default": "Brno"`), "brno", "3"},
			{change("person.age", `"type": "text"`), "36", "1"},
			{change("person.town", `"length": 2, "default": null`), "brno", "0"},
			{change("person.name", `"default": "Cy"`), "bo", "2"},
			{drop("property", "person.name"), "bo", "0"},
		} {
			s.model(step.args, losing)
			if found := s.Call("search_entities", `{"type": "person", "limit": 0, "query": "`+step.words+`"}`); !strings.Contains(found, `"count":`+step.count) || s.textIndex() != textindex.Current {
				s.t.Errorf("after %s, the index is in state %d and %s finds %s", step.args, s.textIndex(), step.words, found)
			}
		}
		s.model(drop("entity_type", "person"), losing)
		s.sql("SELECT count(*) FROM "+[...]string{"sqlite_schema WHERE name", "pg_class WHERE relname"}[s.engine.Dialect]+" LIKE '_cellarer_text%'", "0")
	})
}

func (s *site) textIndex() textindex.State {
	ctx := s.t.Context()
	source, err := store.Open(ctx, s.location, false)
	s.host.Check(err)
	defer source.Close()
	m, err := model.Read(ctx, source, nil, func(*model.Property) bool { return false })
	s.host.Check(err)
	return textindex.StateOf(m, m.Type("person", nil))
}
