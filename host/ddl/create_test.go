package ddl_test

import (
	"strings"
	"testing"
)

const people = `CREATE TABLE person (id INTEGER PRIMARY KEY, name TEXT, age INTEGER);
	INSERT INTO person VALUES (1, 'Ada', 36), (2, 'Bo', NULL), (5, 'Bo', 7)`

func TestNewTypesMayReferToOneAnother(t *testing.T) {
	each(t, people, func(s *site) {
		items := create(
			item("property", "deal.company", `"type": "reference", "references": "company", "on_delete": "cascade", "required": true`),
			item("entity_type", "deal", `"label": "Deal"`), item("entity_type", "company", ""),
			item("property", "company.best", `"type": "reference", "references": "deal", "on_delete": "set_null"`),
			item("property", "company.name", `"type": "text", "unique": true`),
			item("property", "deal.owner", `"type": "reference", "references": "PERSON"`),
			item("property", "deal.amount", `"type": "decimal", "scale": 2, "default": 1.5`),
			item("property", "deal.open", `"type": "boolean", "default": true`),
			item("property", "deal.made", `"type": "datetime", "default": "now()"`),
			item("index", "$i", `"entity_type": "deal", "properties": ["open", "AMOUNT"]`),
			item("index", "$own", `"entity_type": "deal", "properties": ["owner"]`))
		planned := strings.Join(s.model(items, dry).DDL, "\n")
		if strings.Count(planned, "CREATE TABLE") != 2 || strings.Count(planned, " INDEX ") != 5 || strings.Contains(planned, "ADD COLUMN") {
			s.t.Errorf("the dry run shows\n%s", planned)
		}
		s.fails("no entity type", "get_entity_type", `{"name": "deal"}`)

		if id := s.model(items).IDs["$i"]; id != "deal(open,amount)" {
			s.t.Errorf("the index's id is %s", id)
		}
		s.write(`{"op": "create", "type": "company", "id": "$c", "values": {"name": "Acme"}}, {"op": "create", "type": "deal", "values": {"company": "$c", "owner": 5}}`)
		s.holds("deal.amount", `[1.5]`)
		s.holds("deal.open", `[true]`)
		s.holds("deal.made > now() - interval '1 hour' and made <= now()", `[true]`)
		s.fails("name", "write_entities", `{"changes": [{"op": "create", "type": "company", "values": {"name": "Acme"}}]}`)
		s.Call("delete_entities", `{"type": "company", "ids": [1]}`)
		s.holds("deal.id", `[]`)
	})
}

func TestANewTypeMayHaveAKeyOfItsOwn(t *testing.T) {
	each(t, people, func(s *site) {
		s.model(create(
			item("entity_type", "visit", `"key": ["person", "country"]`), item("entity_type", "country", `"key": ["code"]`),
			item("property", "visit.person", `"type": "reference", "references": "person"`),
			item("property", "visit.country", `"type": "reference", "references": "country"`),
			item("property", "country.code", `"type": "text", "length": 2`)))
		s.write(`{"op": "create", "type": "country", "values": {"code": "CZ"}}, {"op": "create", "type": "visit", "values": {"person": 1, "country": "CZ"}}`)
		s.sql("SELECT * FROM visit", "1|CZ")
		s.refuses("no key of one property", add("person.visit", `"type": "reference", "references": "visit"`))
		s.refuses("cannot be changed", `"update": [`+item("entity_type", "country", `"key": ["id"]`)+`]`)
	})
}

func TestWhatCannotBeMade(t *testing.T) {
	each(t, people, func(s *site) {
		for words, args := range map[string]string{
			"is taken":                             create(item("entity_type", "_cellarer_x", "")),
			"1 to 63 bytes":                        create(item("entity_type", strings.Repeat("ž", 32), "")),
			"cannot be in the key":                 create(item("entity_type", "a", `"key": ["b"]`)),
			"view cannot be created":               create(item("entity_type", "a", `"view": true`)),
			"in the end, to itself":                create(item("entity_type", "a", ""), item("property", "a.id", `"type": "reference", "references": "a"`)),
			"create[1] (property":                  create(item("entity_type", "a", ""), item("property", "a.n", `"type": "integer", "default": "many"`)),
			"Cellarer's own":                       add("person._version", `"type": "text"`),
			"has no `type`":                        add("person.x", `"required": true`),
			"3 entities would have":                add("person.x", `"type": "text", "required": true`),
			"3 entities share values":              add("person.x", `"type": "text", "unique": true, "default": "a"`),
			"no such person":                       add("person.x", `"type": "reference", "references": "person", "default": 9`),
			"2 entities share values such as 'Bo'": create(item("index", "$i", `"entity_type": "person", "properties": ["name"], "unique": true`)),
			"did you mean `age`":                   create(item("index", "$i", `"entity_type": "person", "properties": ["agee"]`)),
		} {
			s.refuses(words, args)
		}
		s.sql("SELECT * FROM person WHERE id = 1", "1|Ada|36")
	})
}

func TestAPropertyIsAddedToAFilledTable(t *testing.T) {
	each(t, people, func(s *site) {
		written := s.model(create(
			item("property", "person.stage", `"type": "choice", "choices": ["new", "it's"], "required": true, "default": "it's"`),
			item("property", "person.boss", `"type": "reference", "references": "person", "default": 1`),
			item("property", "person.number", `"type": "counter", "format": "P-{000}"`),
			item("property", "person.since", `"type": "date", "default": "today()", "required": true`)))
		if len(written.Affected) != 4 || written.Affected[0].Entities != 3 {
			s.t.Errorf("affected: %+v", written.Affected)
		}
		s.holds("person.stage", `["it's","it's","it's"]`)
		s.holds("person.boss.name", `["Ada","Ada","Ada"]`)
		s.holds("person.number", `["P-001","P-002","P-003"]`)
		s.holds("person.since >= today() - 1", `[true,true,true]`)
	})
}
