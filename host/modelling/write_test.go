package modelling_test

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"cellarer/host"
	"cellarer/host/audit"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/modelling"
	"cellarer/host/server"
	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

func TestItemsMayComeBeforeWhatTheyName(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine storetest.Engine) {
		o := newOffice(t, engine)
		has(t, o.create(
			`{"kind":"control","id":"$field","set":{"parent":"$tab","type":"field","property":"$text"}}`,
			`{"kind":"control","id":"$tab","set":{"name":"main","form":"$note","type":"tab"}}`,
			`{"kind":"control","id":"$other","set":{"name":"main","view_page":"Board","type":"tab"}}`,
			`{"kind":"index","set":{"entity_type":"$note","properties":["$text"]}}`,
			`{"kind":"property","id":"$text","set":{"entity_type":"$note","name":"text","type":"text"}}`,
			`{"kind":"view_page","set":{"label":"Board"}}`,
			`{"kind":"entity_type","id":"$note","set":{"name":"note"}}`,
		), `"$text":"note.text"`, `"$tab":"main"`, `"$other":"board_main"`)
		has(t, o.Call("get_model", `{"type":"NOTE"}`), `"form":"note","parent":"main","type":"field","property":"text"`, `"kind":"index"`)
		has(t, o.Call("get_model", `{"app":"_none"}`), `"id":"board_main"`)
	})
}

func TestAFailureAndADryRunKeepNothing(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine storetest.Engine) {
		o := newOffice(t, engine)
		state := func() string {
			return o.Call("get_model", "") + o.Call("get_model", `{"view":"groups"}`) + o.Call("get_model", `{"view":"history"}`)
		}
		before, crm := state(), example(t, "Build an app in one call")
		o.refuses(strings.Replace(crm, "sum(amount)", "sum(amont)", 1), abi.CodeInvalid, "create[15]", "did you mean `amount`")
		has(t, o.Call("write_model", strings.Replace(crm, "{", `{"dry_run":true,`, 1)), `"dry_run":true`, "CREATE TABLE", "!change_id")
		if after := state(); after != before {
			t.Errorf("the model was\n%s\nand is\n%s", before, after)
		}
	})
}

func TestACallThatIsNotAtomicKeepsItsFirstItems(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine storetest.Engine) {
		o := newOffice(t, engine)
		err := o.refuses(`{"atomic":false,"create":[
			{"kind":"entity_type","id":"$t","set":{"name":"task"}},
			{"kind":"property","id":"$p","set":{"entity_type":"$t","name":"done","type":"boolean"}},
			{"kind":"query","id":"$q","set":{"name":"open","entity_type":"$t","filter":"not dome"}},
			{"kind":"app","id":"$a","set":{"name":"later"}}]}`, abi.CodeInvalid, "create[2]")
		has(t, err, `"written":2`, `"ids":{"$p":"task.done","$t":"task"}`, "change_id")
		has(t, o.Call("get_model", ""), "task", "!later", "!open")

		err = o.refuses(`{"atomic":false,"create":[
			{"kind":"app","set":{"name":"first"}},
			{"kind":"view_page","set":{"name":"early","app":"$a"}},
			{"kind":"query","set":{"name":"open","entity_type":"task","filter":"not dome"}},
			{"kind":"app","id":"$a","set":{"name":"later"}}]}`, abi.CodeInvalid, "create[2]", "stopped earlier", "create[1]")
		has(t, err, `"written":1`)
		has(t, o.Call("get_model", ""), "first", "!early")
	})
}

func TestMistakesNameTheirCure(t *testing.T) {
	t.Parallel()
	o := newCRM(t, storetest.SQLite)
	page, form := `"kind":"control","set":{"view_page":"pipeline",`, `"kind":"control","set":{"form":"company",`
	for item, want := range map[string]string{
		`"kind":"page","set":{"name":"x"}`:                                                                "did you mean `view_page`",
		`"kind":"app","set":{}`:                                                                           "no `name`",
		`"kind":"app","set":{"name":"CRM"}`:                                                               "app `crm` exists already",
		`"kind":"app","set":{"name":"a/b"}`:                                                               "cannot be a name",
		`"kind":"app","id":"y","set":{"name":"x"}`:                                                        "starts with $",
		`"kind":"app","set":{"name":"x","lable":"X"}`:                                                     "did you mean `label`",
		`"kind":"app","set":{"name":"x","label":{"english":"X"}}`:                                         "not a language",
		`"kind":"app","set":{"name":"x","label":5}`:                                                       "strings by language",
		`"kind":"app","set":{"name":"x","position":"first"}`:                                              "a whole number",
		`"kind":"app","set":{"name":5,"label":"x"}`:                                                       "`name` must be a string",
		`"kind":"category","set":{"name":"x"}`:                                                            "no `app`",
		`"kind":"form","set":{"name":"x"}`:                                                                "no `entity_type`",
		`"kind":"form","set":{"name":"x","entity_type":"deals"}`:                                          "did you mean `deal`",
		`"kind":"form","set":{"name":"x","entity_type":"$deal"}`:                                          "use the real id",
		`"kind":"form","id":"$f","set":{"name":"x","entity_type":"$f"}`:                                   "entity_type is needed",
		`"kind":"property","set":{"name":"x","type":"text"}`:                                              "no `entity_type`",
		`"kind":"property","set":{"entity_type":"deal","name":"x","type":"formula","formula":"amont"}`:    "`amount`",
		`"kind":"entity_type","set":{"name":"x","title":"nothing"}`:                                       "no property `nothing`",
		`"kind":"query","set":{"name":"x","entity_type":"deal","props":"name"}`:                           "an array",
		`"kind":"query","set":{"name":"x","entity_type":"deal","filter":"amount > :min"}`:                 "min",
		`"kind":"query","set":{"name":"x","entity_type":"deal","params":[{"name":"a","kind":"text"}]}`:    "`params` has no `kind`",
		`"kind":"script","set":{"entity_type":"deal","event":"presave","source":"1"}`:                     "before_save",
		`"kind":"script","set":{"entity_type":"deal","event":"before_save","source":"if ("}`:              "line 1",
		`"kind":"control","set":{"type":"text"}`:                                                          "either `form` or `view_page`",
		page + `"type":"graph"}`:                                                                          "chart",
		page + `"type":"field","property":"name"}`:                                                        "belongs on a form",
		page + `"type":"table"}`:                                                                          "needs `entity_type`, or a saved `query`",
		page + `"type":"table","query":"open_deals","chart":"bar"}`:                                       "takes no `chart`",
		page + `"type":"table","query":"open_deals","width":13}`:                                          "1 to 12",
		page + `"type":"table","query":"open_deals","entity_type":"company"}`:                             "is on deal",
		page + `"type":"chart","query":"open_deals"}`:                                                     "needs one `group_by`",
		page + `"type":"chart","chart":"donut","entity_type":"deal","group_by":["stage"]}`:                "bar, line, pie",
		page + `"type":"figure","entity_type":"deal"}`:                                                    "needs `measures`",
		page + `"type":"pivot","entity_type":"deal","group_by":["stage"]}`:                                "two `group_by`",
		page + `"type":"calendar","entity_type":"deal","property":"name"}`:                                "a date",
		page + `"type":"board","entity_type":"deal"}`:                                                     "needs `property`",
		page + `"type":"filter","property":"stag"}`:                                                       "did you mean `stage`",
		page + `"type":"filter","param":"min"}`:                                                           "has the parameter `min`",
		page + `"type":"text","parent":"pipeline_chart"}`:                                                 "not a section or a tab",
		page + `"type":"section","name":"loop","parent":"loop"}`:                                          "lies in itself",
		page + `"type":"text","text":"` + strings.Repeat("long ", 10_000) + `"}`:                          "45000",
		form + `"type":"field","property":"nme"}`:                                                         "did you mean `name`",
		form + `"type":"grid","entity_type":"company"}`:                                                   "no reference to company",
		form + `"type":"button"}`:                                                                         "either `script` or `tool`",
		form + `"type":"button","script":"deal_before_save"}`:                                             "has no event",
		form + `"type":"button","tool":"send","arguments":{"to":"$entity.mail"}}`:                         "no property `mail`",
		`"kind":"user_group","set":{"name":"x","members":["bartholomew"]}`:                                "cellarer user add",
		`"kind":"user_group","set":{"name":"admins"}`:                                                     "always holds",
		`"kind":"rights_group","set":{"name":"x","to":["jan"]}`:                                           "did you mean `jane`",
		`"kind":"entity_type","set":{"name":"x","properties":[{"name":"a"}]}`:                             "an item of its own",
		`"kind":"rights_group","set":{"name":"x","grants":[{"type":"deal"}]}`:                             "needs `type` and `can`",
		`"kind":"rights_group","set":{"name":"x","grants":[{"type":"deal","can":["write"]}]}`:             "read, create, update, delete",
		`"kind":"rights_group","set":{"name":"x","grants":[{"type":"deal","can":"read","hide":["sum"]}]}`: "no property `sum`",
	} {
		has(t, o.Fail("write_model", `{"create":[{`+item+`}]}`).Error(), "create[0]", want)
	}
	o.refuses(`{"create":[{`+form+`"type":"field","property":"nme"}},{`+page+`"type":"table"}}]}`, abi.CodeInvalid, "create[0]", "also create[1]")
	o.refuses(`{}`, abi.CodeInvalid, "nothing to write")
	o.refuses(`{"update":[{"kind":"app","id":"crm","set":{"name":"sales"}}]}`, abi.CodeInvalid, "`rename`")
	o.refuses(`{"update":[{"kind":"user_group","id":"sales","set":{"name":"x"}}]}`, abi.CodeInvalid, "`rename`")
	o.refuses(`{"update":[{"kind":"property","id":"amount","set":{"label":"x"}}]}`, abi.CodeNotFound, "such as `deal.amount`")
	has(t, o.Fail("rename", `{"kind":"app","id":"crn","label":"x"}`).Error(), "did you mean `crm`", "!update[0]")
}

func TestAChangeMayNotBreakItsUsers(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine storetest.Engine) {
		o := newCRM(t, engine)
		o.create(`{"kind":"query","set":{"name":"busy","entity_type":"company","filter":"exists(deal)"}}`,
			`{"kind":"control","set":{"view_page":"pipeline","type":"board","query":"open_deals","property":"stage"}}`)
		o.refuses(`{"update":[{"kind":"query","id":"open_deals","set":{"props":null,"sort":null,"group_by":["stage"]}}]}`, abi.CodeConflict, "would break control `pipeline_board`")
		o.refuses(`{"update":[{"kind":"property","id":"deal.stage","set":{"choices":["lead","won"]}}]}`, abi.CodeConflict, "query `open_deals`", "offer")
		partner := `{"create":[{"kind":"property","set":{"entity_type":"deal","name":"partner","type":"reference","references":"company"}}]`
		o.refuses(partner+`}`, abi.CodeConflict, "query `busy`")
		o.Call("write_model", partner+`,"update":[{"kind":"query","id":"busy","set":{"filter":"exists(deal via company)"}}]}`)

		for element, user := range map[string]string{
			`"app","id":"crm"`: "entity_type `deal`", `"query","id":"open_deals"`: "pipeline_table", `"user_group","id":"Sales"`: "rights_group `selling`",
			`"entity_type","id":"company"`: "property `contact.company`", `"entity_type","id":"deal"`: "script `deal_before_save`",
		} {
			o.refuses(`{"delete":[{"kind":`+element+`}]}`, abi.CodeConflict, user)
		}
		has(t, o.Call("write_model", `{"delete":[{"kind":"entity_type","id":"contact"},{"kind":"user_group","id":"sales"},{"kind":"rights_group","id":"selling"}]}`), "form:contact")
		has(t, o.Call("get_model", "")+o.Call("get_model", `{"view":"groups"}`), "!contact", "!sales", "!selling", "!problems")
	})
}

func TestWhatAnotherProgramBrokeStandsInNoWay(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine storetest.Engine) {
		o := newCRM(t, engine)
		storetest.Exec(t, o.location, `ALTER TABLE deal DROP COLUMN amount`)
		has(t, o.Call("get_model", ""), `{"kind":"query","id":"open_deals","problem":`, `"id":"deal.amount"`)
		o.create(`{"kind":"property","set":{"entity_type":"deal","name":"note","type":"text"}}`)
		o.Call("write_model", `{"delete":[{"kind":"view_page","id":"pipeline"},{"kind":"query","id":"open_deals"},{"kind":"script","id":"deal_before_save"},{"kind":"property","id":"deal.amount"}]}`)
		has(t, o.Call("get_model", ""), "!problems")
	})
}

func TestTheModelUnmasksNoCredential(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine storetest.Engine) {
		o := newOffice(t, engine, `CREATE TABLE login (id INTEGER PRIMARY KEY, password TEXT, pwd TEXT); INSERT INTO login VALUES (1, 'hunter2', '17');
			CREATE TABLE visit (id INTEGER PRIMARY KEY, login INTEGER REFERENCES login (id))`)
		rule := func(entityType, where string) string {
			return fmt.Sprintf(`{"create":[{"kind":"rights_group","set":{"name":"x","to":["jane"],"grants":[{"type":%q,"can":["read"],"where":%q}]}}]}`, entityType, where)
		}
		for _, call := range []string{
			`{"create":[{"kind":"property","set":{"entity_type":"login","name":"copy","type":"formula","formula":"password"}}]}`,
			`{"create":[{"kind":"property","set":{"entity_type":"visit","name":"copy","type":"formula","formula":"length(login.password)"}}]}`,
			`{"create":[{"kind":"query","set":{"name":"guess","entity_type":"login","filter":"password like 'h%'"}}]}`,
			`{"update":[{"kind":"entity_type","id":"login","set":{"title":"password"}}]}`,
			`{"update":[{"kind":"property","id":"login.password","set":{"type":"date"}}]}`,
			`{"update":[{"kind":"property","id":"login.password","set":{"type":"choice","choices":["hunter"]}}]}`,
			rule("login", "password like 'h%'"), rule("visit", "login.password < 'm'"), rule("*", "password like 'h%'"),
		} {
			has(t, o.Fail("write_model", call).Error(), "!hunter2")
		}
		o.Call("write_model", rule("login", "id > 0"))
		o.Call("rename", `{"kind":"property","id":"login.password","label":"Harmless"}`)
		has(t, o.Call("search_entities", `{"type":"login"}`), `"password":"***"`)
	})
}

func TestAReadOnlySourceKeepsItsDesignInTheCatalog(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine storetest.Engine) {
		location := engine.New(t, `CREATE TABLE book (id INTEGER PRIMARY KEY, title TEXT); INSERT INTO book VALUES (1, 'Emma')`)
		before, _ := os.ReadFile(location) // a PostgreSQL URL is no file
		o := attach(t, hosttest.New(t), location, false)
		o.Call("write_model", `{"create":[{"kind":"app","id":"$a","set":{"name":"library"}},{"kind":"form","set":{"name":"card","entity_type":"book"}},
			{"kind":"query","set":{"name":"titles","entity_type":"book","props":["title"]}},
			{"kind":"rights_group","set":{"name":"readers","to":["jane"],"grants":[{"type":"book","can":["read"]}]}}],
			"update":[{"kind":"entity_type","id":"book","set":{"app":"$a"}},{"kind":"property","id":"book.title","set":{"label":"Name of the book"}}]}`)
		jane := o.host.Client(db, "jane")
		has(t, jane.Call("run_query", `{"name":"titles"}`)+jane.Call("get_entity_type", `{"name":"book"}`), "Emma", "Name of the book")
		has(t, o.Fail("write_model", `{"create":[{"kind":"property","set":{"entity_type":"book","name":"year","type":"integer"}}]}`).Error(), "--writable")
		if after, _ := os.ReadFile(location); !bytes.Equal(before, after) {
			t.Error("the source was written")
		}

		inventory := o.Call("get_model", `{"app":"library"}`)
		for _, writable := range []bool{true, false} {
			o.host.Attach(db, location, writable)
			has(t, o.Call("get_model", `{"app":"library"}`), inventory)
			has(t, o.Call("get_model", `{"view":"history"}`), "readers")
		}
		o.host.Configure(db, "read_only=true")
		has(t, o.Fail("rename", `{"kind":"app","id":"library","label":"x"}`).Error(), "rename")
		o.host.Check(o.host.Databases.Detach(t.Context(), identity.Operator, db))
		o.host.Attach(db, engine.New(t), false)
		has(t, o.host.Client(db, identity.Administrator).Call("get_model", ""), "!library")
	})
}

func TestTwoNodesLoseNoChange(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine storetest.Engine) {
		for _, writable := range []bool{true, false} {
			options := host.Options{Home: t.TempDir()}
			if engine == storetest.Postgres {
				options.CatalogURL = engine.New(t)
			}
			nodes := []*hosttest.Host{hosttest.Start(t, options, server.HTTPOptions{}), hosttest.Start(t, options, server.HTTPOptions{})}
			o := attach(t, nodes[0], engine.New(t, `CREATE TABLE book (id INTEGER PRIMARY KEY)`), writable)
			languages, agent := strings.Fields("cs de en es fi fr it pl"), o.agent()
			var writers sync.WaitGroup
			for i, language := range languages {
				property := `"type":"formula","formula":"id + 1"`
				if writable {
					property = `"type":"text"`
				}
				call := decode[*abi.WriteModel](t, fmt.Sprintf(`{"update":[{"kind":"entity_type","id":"book","set":{"label":{%q:"Book"}}}],"create":[
					{"kind":"property","set":{"entity_type":"book","name":"in_%[1]s",%s}},{"kind":"user_group","set":{"name":"team_%[1]s","members":["jane"]}},
					{"kind":"rights_group","set":{"name":"read_%[1]s","grants":[{"type":"book","can":["read"]}]}}]}`, language, property))
				writers.Go(func() {
					if _, err := nodes[i%2].Modelling.Write(t.Context(), agent, call); err != nil {
						t.Error(err)
					}
				})
			}
			writers.Wait()
			book, groups := o.Call("get_model", `{"type":"book"}`), o.Call("get_model", `{"view":"groups"}`)
			for _, language := range languages {
				has(t, book, `"`+language+`":"Book"`, "book.in_"+language)
				has(t, groups, `"team_`+language+`","members":["jane"]`, `"read_`+language+`","to":[],"grants":[{`)
			}
		}
	})
}

func TestImagesOfATextControlStayOutOfSight(t *testing.T) {
	t.Parallel()
	o, image := newOffice(t, storetest.SQLite), "data:image/png;base64,"+strings.Repeat("AAAA", 30_000)
	o.create(`{"kind":"view_page","set":{"name":"home"}}`, `{"kind":"control","set":{"view_page":"home","type":"text","text":"Old <img src=\"`+image+`\">"}}`)
	items := decode[modelling.Inventory](t, o.Call("get_model", `{"app":"_none"}`)).Items
	has(t, encode(t, items), "[[Image: png, 90 kB, removed (base64)]]", "!AAAA")
	o.Call("write_model", strings.Replace(encode(t, abi.WriteModel{Update: items}), "Old", "New", 1))
	o.refuses(`{"update":[{"kind":"control","id":"home_text","set":{"text":"None"}}]}`, abi.CodeInvalid, "placeholder")
	exported, err := o.host.Modelling.Export(t.Context(), o.agent(), "")
	o.host.Check(err)
	has(t, encode(t, exported), "New", image)
	has(t, o.Call("get_model", `{"view":"history"}`), "Old", "!AAAA")
}

func TestChangesAreInTheHistoryAndTheAuditLog(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine storetest.Engine) {
		o := newOffice(t, engine)
		o.create(`{"kind":"app","set":{"name":"shop","label":"Label 0"}}`)
		const renamings = 55
		for i := range renamings {
			o.Call("rename", fmt.Sprintf(`{"kind":"app","id":"shop","label":"Label %d"}`, i+1))
		}
		first := decode[modelling.History](t, o.Call("get_model", `{"view":"history"}`))
		rest := decode[modelling.History](t, o.Call("get_model", `{"view":"history","cursor":"`+first.NextCursor+`"}`))
		if n := len(first.Changes) + len(rest.Changes); n != renamings+1 || rest.Truncated {
			t.Errorf("%d changes in two pages", n)
		}
		has(t, encode(t, first.Changes[0]), `"actor":"Administrator"`, `"tool":"rename"`, `"set":{"label":{"en":"Label 55"}}`, `"before":{"name":"shop","label":{"en":"Label 54"}}`)
		events, err := o.host.Audit.Events(t.Context(), audit.Query{Database: db, Kind: audit.KindChange, Limit: 100})
		o.host.Check(err)
		has(t, encode(t, events), "create app shop", "update app shop; change "+first.Changes[0].ChangeID)
	})
}

func TestAShareDoesNotReloadTheDesign(t *testing.T) {
	t.Parallel()
	o := newCRM(t, storetest.SQLite)
	o.Call("write_entities", `{"changes":[{"op":"create","type":"company","values":{"name":"Acme"}}]}`)
	database, _, err := o.host.Databases.Of(t.Context(), o.agent().Caller)
	o.host.Check(err)
	before, err := database.Now(t.Context())
	o.host.Check(err)
	o.Call("share_entity", `{"type":"company","id":"1","with":"jane","level":"owner"}`)
	after, err := database.Now(t.Context())
	o.host.Check(err)
	if after.Model != before.Model || after.Rights == before.Rights {
		t.Error("a share must renew the rights, and keep the model")
	}
}

func TestAttachingAgainLosesNoDesign(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine storetest.Engine) {
		o := newCRM(t, engine)
		o.host.Attach(db, o.location, false)
		o.Call("write_model", example(t, "Delete an element"))
		o.host.Attach(db, o.location, true)
		has(t, o.Call("get_model", `{"app":"crm"}`), "deal_before_save", "!pipeline")

		elsewhere := attach(t, hosttest.New(t), o.location, false)
		elsewhere.create(`{"kind":"app","set":{"name":"notes","label":"It's ? \\ \u0000"}}`)
		elsewhere.host.Attach(db, o.location, true)
		has(t, elsewhere.Call("get_model", ""), `"name":"crm"`, `"It's ? \\ \u0000"`)
	})
}

func TestRightsDoNotPassToANamesake(t *testing.T) {
	t.Parallel()
	o := newCRM(t, storetest.SQLite)
	storetest.Exec(t, o.location, `DROP TABLE contact`)
	o.create(`{"kind":"entity_type","set":{"name":"contact"}}`)
	has(t, o.host.Client(db, "jane").Call("list_entity_types", ""), "company", "!contact")
	has(t, o.Call("get_model", ""), "!contact_form")
}
