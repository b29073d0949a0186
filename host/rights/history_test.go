package rights_test

import (
	"strings"
	"testing"

	"cellarer/host/rights"
	"cellarer/sdk/abi"
)

func TestHistoryShowsOnlyWhatTheCallerMaySee(t *testing.T) {
	t.Parallel()
	inOffice(t, func(_ *testing.T, o *office) {
		o.grant(rights.Grant{Type: "memo", To: "ann", Can: rights.Read, Where: own, Hide: []string{"budget"}, Mask: []string{"folder"}})
		o.boss.write(`{"op":"update","type":"memo","id":1,"values":{"budget":101,"folder":1}}`)
		o.boss.write(`{"op":"update","type":"memo","id":2,"values":{"title":"takeover"}}`)
		o.boss.write(`{"op":"update","type":"payroll","id":1,"values":{"budget":1}}`)
		o.boss.share("memo", "1", "bob", "viewer")
		o.ann.gets("get_history", "", `{"changes":[],"more":false,"next_cursor":"start"}`)

		o.boss.write(`{"op":"update","type":"memo","id":1,"values":{"title":"plan","budget":102}}`)
		o.ann.gets("get_history", "", `"before":{"title":"roadmap"},"after":{"title":"plan"}`, "!budget", "!takeover")
		o.boss.write(`{"op":"update","type":"memo","id":1,"values":{"author":"bob"}}`)
		o.ann.gets("get_history", "", `"changes":[]`)
	})
}

func TestTheHistoryOfADeletedEntityIsJudgedByItsLastValues(t *testing.T) {
	t.Parallel()
	inOffice(t, func(_ *testing.T, o *office) {
		o.grant(rights.Grant{Type: "memo", To: "signed_in", Can: rights.Read, Where: own, Mask: []string{"budget"}})
		o.boss.share("memo", "3", "bob", "noaccess")
		o.boss.Call("delete_entities", `{"type":"memo","ids":[1,2,3]}`)
		o.ann.gets("get_history", "", `"title":"roadmap","author":"ann","budget":"***"`, "!merger", "!diary")
		o.bob.gets("get_history", "", "merger", "!roadmap", "!diary")
		o.boss.gets("get_history", "", "roadmap", "merger", "diary")
	})
}

func TestAReusedIDOpensNothingOfTheEarlierEntity(t *testing.T) {
	t.Parallel()
	inOffice(t, func(t *testing.T, o *office) {
		o.grant(rights.Grant{Type: "memo", To: "ann", Can: rights.AllActions, Where: own})
		o.boss.share("memo", "2", "bob", "viewer")
		file := decode[abi.Attachment](t, o.boss.Call("write_attachment", `{"type":"memo","id":2,"name":"terms.txt","text":"secret"}`))
		o.boss.write(`{"op":"update","type":"memo","id":3,"values":{"title":"confession"}}`)
		o.boss.Call("delete_entities", `{"type":"memo","ids":[2]}`)
		o.alter("DELETE FROM memo WHERE id = 3")
		for _, id := range []string{"2", "3"} {
			o.ann.write(`{"op":"create","type":"memo","values":{"id":` + id + `,"title":"mine","author":"ann"}}`)
		}
		o.ann.gets("get_history", "", "mine", "!merger", "!terms", "!confession")
		o.ann.gets("get_entity", `{"type":"memo","id":2}`, `"attachments":[]`)
		o.ann.fails(abi.CodeNotFound, "read_attachment", `{"id":"`+file.ID+`"}`)
		o.bob.fails(abi.CodeNotFound, "get_entity", `{"type":"memo","id":2}`)
		o.boss.share("memo", "2", "bob", "viewer")
		o.bob.gets("get_history", "", "mine", "!merger")
	})
}

func TestAnEntityThatCameBackHasOneHistory(t *testing.T) {
	t.Parallel()
	inOffice(t, func(_ *testing.T, o *office) {
		o.grant(rights.Grant{Type: "memo", To: "ann", Can: rights.Read, Where: own})
		o.boss.write(`{"op":"update","type":"memo","id":1,"values":{"title":"plan"}}`)
		o.boss.Call("undo_change", `{"change_id":"`+o.boss.write(`{"op":"delete","type":"memo","id":1}`)+`"}`)
		o.boss.share("memo", "1", "bob", "viewer")
		o.bob.gets("get_history", "", "roadmap")
		o.boss.share("memo", "1", "ann", "noaccess")
		o.ann.gets("get_history", "", `"changes":[]`)
	})
}

func TestTheHistorysCursorCountsNothingHidden(t *testing.T) {
	t.Parallel()
	inOffice(t, func(t *testing.T, o *office) {
		o.grant(rights.Grant{Type: "memo", To: "ann", Can: rights.Read, Hide: []string{"budget"}})
		var changes []string
		for _, values := range []string{`"budget":1`, `"title":"a"`, `"budget":2`, `"title":"b"`, `"author":"c"`} {
			changes = append(changes, `{"op":"update","type":"memo","id":1,"values":{`+values+`}}`)
		}
		o.boss.write(strings.Join(changes, ","))
		cursor := "start"
		for _, want := range [][2]string{{`"after":{"title":"a"}`, `"n":0`}, {`"after":{"title":"b"}`, `"n":1`}, {`"after":{"author":"c"}`, `"n":0`}} {
			page := o.ann.gets("get_history", `{"limit":1,"cursor":"`+cursor+`"}`, want[0])
			holds(t, (&stage{host: o.Host}).number(page), want[1])
			cursor = feedCursor.FindStringSubmatch(page)[1]
		}
	})
}

func TestHistoryCutsATextByWhatItShows(t *testing.T) {
	t.Parallel()
	inOffice(t, func(t *testing.T, o *office) {
		o.grant(rights.Grant{Type: "memo", To: "ann", Can: rights.Read, Hide: []string{"budget"}})
		long := strings.Repeat("x", 10_000)
		o.boss.write(`{"op":"update","type":"memo","id":1,"values":{"title":"` + long + `","budget":1}}`)
		if !strings.Contains(o.ann.Call("get_history", ""), long) {
			t.Error("the text was cut to make room for a hidden property")
		}
	})
}

func TestAVersionTellsNothingOfHiddenValues(t *testing.T) {
	t.Parallel()
	inOffice(t, func(t *testing.T, o *office) {
		o.grant(rights.Grant{Type: "memo", To: "ann", Can: rights.Read, Hide: []string{"budget", "author"}})
		o.grant(rights.Grant{Type: "memo", To: "ann", Can: rights.Read, Where: "budget > 500", Hide: []string{"budget"}, Mask: []string{"author"}})
		before := o.ann.gets("get_entity", `{"type":"memo","id":1}`, "_version")
		o.boss.write(`{"op":"update","type":"memo","id":1,"values":{"budget":null}}`)
		holds(t, o.ann.Call("get_entity", `{"type":"memo","id":1}`), before)
	})
}

func TestDeletingAgainByUndoKeepsSharesSecretAndHistorySealed(t *testing.T) {
	t.Parallel()
	inOffice(t, func(t *testing.T, o *office) {
		o.grant(rights.Grant{Type: "*", To: "signed_in", Can: rights.AllActions})
		o.boss.share("memo", "1", "bob", "noaccess")
		change := o.ann.write(`{"op":"delete","type":"memo","id":1}`)
		for range 2 {
			change = decode[abi.Written](t, o.ann.Call("undo_change", `{"change_id":"`+change+`"}`)).ChangeID
			o.bob.gets("get_history", "", `"changes":[]`)
		}
		o.ann.sees("memo", 2, 3)
	})
}
