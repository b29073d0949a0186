package rights_test

import (
	"testing"

	"cellarer/host/rights"
	"cellarer/sdk/abi"
)

func (o *office) inherit() {
	o.t.Helper()
	o.Check(o.editor().Inherit(o.t.Context(), "memo", "folder", true))
	o.Check(o.editor().Inherit(o.t.Context(), "folder", "parent", true))
}

func TestEachLevelOfShareGivesWhatItSays(t *testing.T) {
	t.Parallel()
	inOffice(t, func(t *testing.T, o *office) {
		o.inherit()
		needs := map[call]rights.Level{
			{"get_entity", `{"type":"memo","id":1}`}: rights.Viewer,
			{"write_entities", `{"dry_run":true,"changes":[{"op":"create","type":"memo","values":{"id":9,"folder":2}}]}`}:      rights.Expander,
			{"write_entities", `{"dry_run":true,"changes":[{"op":"update","type":"memo","id":1,"values":{"title":"x"}}]}`}:     rights.Editor,
			{"write_attachment", `{"type":"memo","id":1,"name":"a.txt","text":"x"}`}:                                           rights.Editor,
			{"write_entities", `{"dry_run":true,"changes":[{"op":"update","type":"memo","id":1,"values":{"folder":1}}]}`}:      rights.Owner,
			{"delete_entities", `{"dry_run":true,"type":"memo","ids":[1]}`}:                                                    rights.Owner,
			{"share_entity", `{"type":"memo","id":1}`}:                                                                         rights.Owner,
			{"get_entity", `{"type":"memo","id":3}`}:                                                                           rights.Owner + 1,
			{"write_entities", `{"dry_run":true,"changes":[{"op":"create","type":"memo","values":{"id":9,"folder":3}}]}`}:      rights.Owner + 1,
			{"write_entities", `{"dry_run":true,"changes":[{"op":"create","type":"memo","values":{"id":9,"title":"loose"}}]}`}: rights.Owner + 1,
		}
		for level := rights.NoAccess; level <= rights.Owner; level++ {
			o.boss.share("folder", "1", "group:sales", level.String())
			for c, least := range needs {
				if _, err := o.ann.Try(c.tool, c.args); (err == nil) != (level >= least) {
					t.Errorf("as %s, %s %s: %v", level, c.tool, c.args, err)
				}
			}
		}
	})
}

func TestAnOwnerSharesOnAndTakesItBack(t *testing.T) {
	t.Parallel()
	inOffice(t, func(_ *testing.T, o *office) {
		o.boss.share("memo", "1", "ann", "owner")
		o.ann.gets("share_entity", `{"type":"memo","id":1,"with":"BOB","level":"editor"}`, `"shares":[{"with":"ann","level":"owner"},{"with":"bob","level":"editor"}]`)
		o.bob.sees("memo", 1)
		o.bob.fails(abi.CodeForbidden, "share_entity", `{"type":"memo","id":1,"with":"bob","level":"owner"}`)
		o.ann.fails(abi.CodeNotFound, "share_entity", `{"type":"memo","id":2,"with":"ann","level":"viewer"}`)
		o.ann.fails(abi.CodeInvalid, "share_entity", `{"type":"memo","id":1,"with":"Public","level":"editor"}`)
		o.ann.share("memo", "1", "bob", "none")
		o.bob.fails(abi.CodeNotFound, "search_entities", `{"type":"memo"}`)
		o.ann.gets("share_entity", `{"type":"memo","id":1,"sharing":"domain"}`, `"sharing":"domain"`)
		o.bob.gets("get_entity", `{"type":"memo","id":1}`, `"_sharing":"domain"`)
		o.ann.Call("share_entity", `{"type":"memo","id":1,"sharing":"private"}`)
		o.bob.fails(abi.CodeNotFound, "get_entity", `{"type":"memo","id":1}`)
	})
}

func TestAShareOpensNoPropertyThatTheGrantsHide(t *testing.T) {
	t.Parallel()
	inOffice(t, func(_ *testing.T, o *office) {
		o.grant(rights.Grant{Type: "memo", To: "ann", Can: rights.Read, Where: own, Hide: []string{"budget"}})
		o.boss.share("memo", "2", "ann", "owner")
		o.ann.gets("get_entity", `{"type":"memo","id":2}`, "merger", "!budget")
	})
}

func TestNoAccessBeatsEverythingButAnAdmin(t *testing.T) {
	t.Parallel()
	inOffice(t, func(_ *testing.T, o *office) {
		o.inherit()
		o.grant(rights.Grant{Type: "*", To: "signed_in", Can: rights.AllActions})
		o.boss.share("memo", "1", "ann", "owner")
		o.boss.share("folder", "1", "group:sales", "noaccess")
		o.boss.share("folder", "1", "boss", "noaccess")
		o.ann.sees("folder", 3)
		o.ann.sees("memo", 3)
		o.ann.fails(abi.CodeInvalid, "write_entities", one(`{"op":"update","type":"memo","id":3,"values":{"folder":2}}`), "refers to no folder")
		o.bob.sees("memo", 1, 2, 3)
		o.boss.sees("memo", 1, 2, 3)

		// The way to the parent is lost, and with it all knowledge of what was closed.
		o.alter("ALTER TABLE memo RENAME COLUMN folder TO place")
		o.ann.sees("memo")
		o.bob.sees("memo", 1, 2, 3)
		o.Check(o.editor().Inherit(o.t.Context(), "memo", "place", true))
		o.ann.sees("memo", 3)
	})
}

func TestAnEditorCannotBecomeOwnerByMovingAnEntity(t *testing.T) {
	t.Parallel()
	inOffice(t, func(_ *testing.T, o *office) {
		o.inherit()
		o.boss.share("folder", "3", "ann", "owner")
		o.boss.share("memo", "2", "ann", "editor")
		o.ann.fails(abi.CodeForbidden, "write_entities", one(`{"op":"update","type":"memo","id":2,"values":{"folder":3}}`))
	})
}

func TestInheritanceEndsInARing(t *testing.T) {
	t.Parallel()
	inOffice(t, func(_ *testing.T, o *office) {
		o.inherit()
		o.boss.write(`{"op":"update","type":"folder","id":1,"values":{"parent":2}}`)
		o.boss.share("folder", "2", "ann", "viewer")
		o.ann.sees("folder", 1, 2)
	})
}
