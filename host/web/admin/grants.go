package admin

import (
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"cellarer/host/database"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/web/page"
)

type grantTable struct {
	// Base is what the link to a grant starts with.
	Base   string
	Grants []database.ListedGrant
}

// ID names a grant by all that it says, so that a form for one which has changed since finds none.
func (grantTable) ID(grant rights.Grant) string {
	sum := sha256.Sum256([]byte(grant.String()))
	return hex.EncodeToString(sum[:8])
}

func (v *visit) grantTable(editor *database.Editor, user string) (*grantTable, error) {
	grants, err := editor.List(v.Context(), user)
	return &grantTable{v.Link(v.path("grants")), grants}, err
}

func (v *visit) grants(editor *database.Editor) error {
	table, err := v.grantTable(editor, "")
	if err != nil {
		return err
	}
	sought := strings.ToLower(strings.TrimSpace(v.Query("q")))
	table.Grants = slices.DeleteFunc(table.Grants, func(g database.ListedGrant) bool { return !strings.Contains(strings.ToLower(g.String()), sought) })
	return v.show("grants", "grants.html", v.T("Rights"), v.URL.Query(), table)
}

// namedGrant returns the grant of the page's address, and nil on the page for a new one.
func (v *visit) namedGrant(editor *database.Editor) (*rights.Grant, error) {
	id := v.Var("grant")
	if id == "" {
		return nil, nil
	}
	for _, grant := range editor.Policy.Grants {
		if (grantTable{}).ID(grant) == id {
			return &grant, nil
		}
	}
	return nil, page.Refuse(http.StatusConflict, v.T("This grant has been changed or revoked meanwhile."))
}

type grantPage struct {
	// ID is empty for a new grant.
	ID         string
	Types      []*model.EntityType
	Principals []string
	Actions    []string
}

func (v *visit) grantForm(editor *database.Editor) error {
	grant, err := v.namedGrant(editor)
	if err != nil {
		return err
	}
	data := grantPage{ID: v.Var("grant"), Types: editor.Model.Types, Actions: rights.AllActions.Names()}
	if data.Principals, err = v.principals(); err != nil {
		return err
	}
	for _, group := range rightsGroupsOf(editor.Policy) {
		data.Principals = append(data.Principals, rights.GroupPrefix+group.Name)
	}
	if grant == nil {
		return v.show("grants", "grant.html", v.T("Add a grant"), url.Values{"to": {v.Query("to")}, "can": {"read"}}, data)
	}
	list := func(names []string) []string { return []string{strings.Join(names, ", ")} }
	return v.show("grants", "grant.html", v.T("Change the grant"), url.Values{
		"type": {grant.Type}, "to": {grant.To}, "can": grant.Can.Names(), "where": {grant.Where},
		"hide": list(grant.Hide), "mask": list(grant.Mask), "read_only": list(grant.ReadOnly),
	}, data)
}

func (v *visit) saveGrant(editor *database.Editor) error {
	old, err := v.namedGrant(editor)
	if err != nil {
		return err
	}
	grant, err := v.postedGrant()
	switch {
	case err != nil:
	case old == nil:
		err = editor.Grant(v.Context(), grant)
	default:
		err = editor.Amend(v.Context(), *old, grant)
	}
	if err != nil {
		return v.again(err, func() error { return v.grantForm(editor) })
	}
	return v.savedFor(v.path("grants"), grant.To)
}

func (v *visit) postedGrant() (rights.Grant, error) {
	grant := rights.Grant{
		Type: v.PostFormValue("type"), To: v.Field("to"), Where: strings.ReplaceAll(v.Field("where"), "\r\n", "\n"),
		Hide: v.list("hide"), Mask: v.list("mask"), ReadOnly: v.list("read_only"),
	}
	if len(v.PostForm["can"]) == 0 {
		return grant, invalid(v.T("Tick at least one action."))
	}
	err := grant.Can.UnmarshalText([]byte(strings.Join(v.PostForm["can"], ",")))
	return grant, err
}

func (v *visit) revoke(editor *database.Editor) error {
	grant, err := v.namedGrant(editor)
	if err == nil {
		err = editor.Withdraw(v.Context(), *grant)
	}
	return v.Done(err, v.T("The grant is revoked. What other grants and shares give stays."), v.path("grants"))
}
