package rights_test

import (
	"testing"

	"cellarer/host/rights"
)

// These are the kinds of type that TestNonInterference does not generate.

func TestTheIDsAndOrderOfAViewTellNothingHidden(t *testing.T) {
	t.Parallel()
	inOffice(t, func(t *testing.T, o *office) {
		o.alter("CREATE VIEW costs AS SELECT budget, title, author FROM memo ORDER BY budget")
		o.grant(rights.Grant{Type: "costs", To: "ann", Can: rights.Read, Where: "title != 'diary'", Hide: []string{"budget"}, Mask: []string{"author"}})
		before := o.ann.gets("search_entities", `{"type":"costs"}`, `"count":2`, "!diary")
		o.alter("UPDATE memo SET budget = -budget, author = 'cy'")
		holds(t, o.ann.Call("search_entities", `{"type":"costs"}`), before)
	})
}

func TestSharesAndHistoryOfAKeyOfSeveralParts(t *testing.T) {
	t.Parallel()
	inOffice(t, func(_ *testing.T, o *office) {
		o.alter(`CREATE TABLE tag (a text NOT NULL, b text NOT NULL, label text, PRIMARY KEY (a, b)); INSERT INTO tag VALUES ('x,y', 'z', NULL), ('x', 'y,z', NULL)`)
		o.boss.share("tag", "x%2Cy,z", "ann", "viewer")
		o.boss.write(`{"op":"update","type":"tag","id":"x%2Cy,z","values":{"label":"shared"}},{"op":"update","type":"tag","id":"x,y%2Cz","values":{"label":"secret"}}`)
		o.ann.gets("search_entities", `{"type":"tag"}`, "shared", `"count":1`)
		o.ann.gets("get_history", "", "shared", "!secret")
	})
}
