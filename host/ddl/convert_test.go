package ddl_test

import (
	"fmt"
	"strings"
	"testing"
)

const picture = `<img src=\"data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==\">`

func TestConversions(t *testing.T) {
	const text, integer, decimal = `"type": "text"`, `"type": "integer"`, `"type": "decimal", "scale": 2`
	cases := []struct {
		from, given, to, want string
		// lost counts the entities that lose something.
		lost int64
	}{
		{text, `"12"; "-3"; null; "9007199254740993"`, integer, `[12,-3,null,"9007199254740993"]`, 0},
		{text, `"12"; "x"; "x"; "1.5"; "007"; ""`, integer, `[12,null,null,2,7,null]`, 5},
		{text, `"1.50"; "2"`, decimal, `[1.5,2]`, 0},
		{text, `"yes"; "0"; "maybe"`, `"type": "boolean"`, `[true,false,null]`, 1},
		{text, `"2021-01-31"; "2021-02-01T10:00:00"; "2021-02-30"`, `"type": "date"`, `["2021-01-31","2021-02-01",null]`, 2},
		{text, `"žluťoučký"; "kůň"`, `"length": 4`, `["žluť","kůň"]`, 1},
		{text, `"a"; "b"; "c"`, `"type": "choice", "choices": ["a", "b"]`, `["a","b",null]`, 1},
		{text, `"a,b"; "[1]"; null`, `"list": true`, `[["a,b"],["[1]"],[]]`, 0},
		{text, `"Chair"; "{\"cs\": \"x\"}"; null`, `"multilingual": true`, `[{"en":"Chair"},{"en":"{\"cs\": \"x\"}"},null]`, 0},
		{text, `"{\"a\": 1}"; "plain"`, `"type": "json"`, `[{"a":1},"plain"]`, 0},
		{text, `"1"; "4"`, `"type": "reference", "references": "person"`, `[1,null]`, 1},
		{text + `, "required": true, "default": "5"`, `"1"; "x"`, integer, `[1,5]`, 1},
		{text, `"a"; null`, `"required": true, "default": "z"`, `["a","z"]`, 0},
		{integer, `1; -20`, text, `["1","-20"]`, 0},
		{integer, `1; 0; 2`, `"type": "boolean"`, `[true,false,null]`, 1},
		{integer, `7; "9007199254740993"`, `"type": "float"`, `[7,9007199254740990]`, 1},
		{integer, `7; null; 2`, `"type": "counter", "format": "N{00}"`, `["N07","N08","N02"]`, 0},
		{decimal, `1.25; 2.5; -0.05`, `"scale": 1`, `[1.3,2.5,-0.1]`, 2},
		{decimal, `1.25; 3`, `"scale": 4`, `[1.25,3]`, 0},
		{decimal, `1.5; 3`, text, `["1.5","3"]`, 0},
		{`"type": "float"`, `0.1; 2.675; 1e300`, decimal, `[0.1,2.68,null]`, 2},
		{`"type": "boolean"`, `true; false`, text, `["true","false"]`, 0},
		{`"type": "boolean"`, `true; false`, decimal, `[1,0]`, 0},
		{`"type": "date"`, `"2021-01-31"`, `"type": "datetime"`, `["2021-01-31T00:00:00"]`, 0},
		{`"type": "datetime"`, `"2021-01-31T10:30:00"`, text, `["2021-01-31T10:30:00"]`, 0},
		{`"type": "choice", "choices": ["a", "b", "c"]`, `"a"; "b"`, `"choices": ["b", "a", "d"]`, `["a","b"]`, 0},
		{`"type": "choice", "choices": ["a", "b"], "list": true`, `["a", "b"]; ["b"]; ["a"]`, `"choices": ["a"]`, `[["a"],[],["a"]]`, 2},
		{text + `, "list": true`, `["1", "2"]; ["3"]; []`, integer, `[[1,2],[3],[]]`, 0},
		{integer + `, "list": true`, `[1, 2]; [3]; []`, `"list": false`, `[1,3,null]`, 1},
		{integer + `, "list": true`, `[1, 2, 3]; [4]`, `"type": "reference", "references": "person"`, `[[1,2],[]]`, 2},
		{`"type": "date", "list": true`, `["2021-01-31"]`, `"type": "json"`, `[["2021-01-31"]]`, 0},
		{`"type": "datetime", "list": true`, `["2021-01-31T10:30:00"]`, text, `[["2021-01-31T10:30:00"]]`, 0},
		{`"type": "boolean", "list": true`, `[true, false]`, text, `[["true","false"]]`, 0},
		{`"type": "reference", "references": "person"`, `5; null`, `"list": true`, `[[5],[]]`, 0},
		{text + `, "multilingual": true`, `{"en": "Chair", "cs": "Židle"}; {"cs": "Stůl"}`, `"multilingual": false`, `["Chair","Stůl"]`, 1},
		{text + `, "multilingual": true`, `{"cs": "Židle"}`, `"length": 3`, `[{"cs":"Žid"}]`, 1},
		{`"type": "json"`, `{"a": "<b>"}; "x"; 5`, text, `["{\"a\":\"<b>\"}","x","5"]`, 0},
		{`"type": "binary"`, `"aGk="; "/w=="`, text, `["hi",null]`, 1},
	}
	each(t, people, func(s *site) {
		for i, c := range cases {
			name := fmt.Sprint("t", i)
			s.model(create(item("entity_type", name, ""), item("property", name+".v", c.from)))
			var changes []string
			for given := range strings.SplitSeq(c.given, "; ") {
				changes = append(changes, fmt.Sprintf(`{"op": "create", "type": %q, "values": {"v": %s}}`, name, given))
			}
			s.write(strings.Join(changes, ","))
			args := []string{change(name+".v", c.to)}
			if c.lost > 0 {
				s.refuses("allow_data_loss", args...)
				args = append(args, losing)
			}
			var lost int64
			for _, effect := range s.model(args...).Affected {
				if effect.Loss {
					lost += effect.Entities
				}
			}
			if s.holds(name+".v", c.want); lost != c.lost {
				s.t.Errorf("%s to %s loses in %d entities, want %d", c.given, c.to, lost, c.lost)
			}
		}
	})
}

func TestAConversionKeepsEmbeddedImages(t *testing.T) {
	each(t, people, func(s *site) {
		s.write(`{"op": "update", "type": "person", "id": 1, "values": {"name": "` + picture + `"}}`)
		for _, set := range []string{`"multilingual": true`, `"list": true, "multilingual": false`, `"type": "richtext"`} {
			s.model(change("person.name", set))
		}
		s.sql("SELECT name FROM person WHERE id = 1", strings.ReplaceAll(picture, `\`, ""))
	})
}

func TestAConversionTakesMoreValuesThanAPage(t *testing.T) {
	each(t, `CREATE TABLE n (id INTEGER PRIMARY KEY, v TEXT);
		WITH RECURSIVE c (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c WHERE i < 1024) INSERT INTO n SELECT i, i || '.0' FROM c`, func(s *site) {
		undoable := s.write(`{"op": "update", "type": "n", "filter": "id > 0", "expect": 1024, "set": {"v": "v || '0'"}}`)
		s.model(change("n.v", `"type": "integer"`))
		s.Call("undo_change", `{"change_id": "`+undoable+`"}`)
		s.sql("SELECT count(*) FROM n WHERE v = id", "1024")
	})
}

func TestWhatCannotBeChanged(t *testing.T) {
	each(t, people+`; CREATE TABLE login (id INTEGER PRIMARY KEY, who INTEGER REFERENCES person (id), password TEXT, code TEXT UNIQUE);
		INSERT INTO login VALUES (1, 1, 'hunter2', 'a1'), (2, 1, 'hunter2', 'a2')`, func(s *site) {
		s.refuses("1 entity would have no value", change("person.age", `"required": true`))
		s.refuses("2 entities share values", change("person.name", `"unique": true`))
		s.refuses("in the key", change("person.id", `"type": "text"`))
		s.refuses("in the key", change("person.id", `"required": false`))
		s.refuses("in the key", drop("property", "login.id"), losing)
		s.refuses("files cannot be converted", change("person.name", `"type": "file"`), losing)
		s.refuses("would break a constraint", change("login.code", `"length": 1`), losing)
		s.refuses("credential", change("login.password", `"type": "integer"`), dry)
		s.refuses("credential", create(item("index", "$i", `"entity_type": "login", "properties": ["password"], "unique": true`)))
		s.refuses("login.who", drop("entity_type", "person"), losing)
		s.sql("SELECT * FROM login ORDER BY id", "1|1|hunter2|a1;2|1|hunter2|a2")
	})
}

func TestConstraintsComeAndGo(t *testing.T) {
	each(t, people+`; CREATE TABLE pet (id INTEGER PRIMARY KEY, tag VARCHAR(3) NOT NULL DEFAULT 'x' UNIQUE, owner INTEGER,
		FOREIGN KEY (owner) REFERENCES person (id) ON DELETE NO ACTION ON UPDATE CASCADE DEFERRABLE INITIALLY DEFERRED);
		INSERT INTO pet VALUES (1, 'a', 1), (2, 'b', 2)`, func(s *site) {
		s.model(change("pet.tag", `"required": false, "unique": false, "default": null, "length": 5`))
		s.write(`{"op": "create", "type": "pet", "values": {"id": 3}}, {"op": "create", "type": "pet", "values": {"id": 4, "tag": "a"}},
			{"op": "create", "type": "pet", "values": {"id": 5, "tag": "12345"}}`)
		s.holds("pet.tag", `["a","b",null,"a","12345"]`)

		s.model(change("pet.owner", `"on_delete": "cascade"`))
		s.Call("delete_entities", `{"type": "person", "ids": [2]}`)
		s.holds("pet.id", `[1,3,4,5]`)
		foreignKeys := [...]string{"PRAGMA foreign_keys = ON;", ""}[s.engine.Dialect]
		s.exec(foreignKeys + "BEGIN; UPDATE pet SET owner = 9 WHERE id = 3; UPDATE person SET id = 9 WHERE id = 1; COMMIT")
		s.holds("pet.owner", `[9,9,null,null]`)

		s.model(change("pet.owner", `"type": "integer"`))
		s.Call("delete_entities", `{"type": "person", "ids": [9]}`)
		s.holds("pet.owner", `[9,9,null,null]`)

		s.model(change("pet.owner", `"default": 4`), losing)
		s.write(`{"op": "update", "type": "pet", "filter": "owner is null", "expect": 2, "values": {"owner": 1}}`)
		s.model(change("pet.owner", `"required": true`))
		s.sql("INSERT INTO pet (id, owner) VALUES (6, NULL)", "null")
		s.sql("INSERT INTO pet (id) VALUES (6) RETURNING owner", "4")
	})
}
