package admin

import (
	"html/template"
	"maps"
	"net/url"
	"slices"
	"strings"

	"cellarer/host/identity"
	"cellarer/host/web/account"
	"cellarer/host/web/page"
)

// namedMember returns the member of the page's address.
func (v *visit) namedMember() (identity.Member, error) {
	members, err := v.Identity.Members(v.Context(), v.database)
	if err != nil {
		return identity.Member{}, err
	}
	if at := slices.IndexFunc(members, func(m identity.Member) bool { return strings.EqualFold(m.Name, v.Var("user")) }); at >= 0 {
		return members[at], nil
	}
	return identity.Member{}, page.ErrNotFound
}

type memberPage struct {
	identity.Member

	Path   string
	Self   bool
	Groups []string
	// Grants is nil while the source does not answer: a member can be removed even then.
	Grants *grantTable
	// Token and Apps are empty if the account is not the visitor's to manage.
	Token, Apps template.HTML
}

func (v *visit) member(member identity.Member) (err error) {
	data := memberPage{Member: member, Path: v.Link(v.path("members", member.Name)), Self: member.Name == v.by.User}
	if data.Groups, err = v.Identity.Groups(v.Context(), v.database); err != nil {
		return err
	}
	if editor, down := v.editor(); down == nil {
		if data.Grants, err = v.grantTable(editor, member.Name); err != nil {
			return err
		}
	}
	if v.Identity.MayManageAccount(v.Context(), v.by, v.database, member.Name) == nil {
		if data.Token, data.Apps, err = v.accountCards(member); err != nil {
			return err
		}
	}
	form := url.Values{"admin": tick(member.Admin), "groups": {strings.Join(member.Groups, ", ")}, "attrs": {attrLines(member.Attrs)}}
	return v.show("members", "member.html", member.Name, form, data)
}

// typable reports whether an attribute comes back the same from a line of a
// text box. One that does not is left as the command line set it.
func typable(value string) bool {
	return value == strings.TrimSpace(value) && !strings.ContainsAny(value, "\r\n")
}

func attrLines(attrs map[string]string) string {
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(attrs)) {
		if typable(attrs[key]) {
			lines = append(lines, key+"="+attrs[key])
		}
	}
	return strings.Join(lines, "\n")
}

func (v *visit) accountCards(member identity.Member) (token, apps template.HTML, _ error) {
	holder := v.holder(member)
	token, err := holder.Card(v.Request)
	if err != nil {
		return "", "", err
	}
	connections, err := v.Identity.ConnectionsTo(v.Context(), v.database)
	if err != nil {
		return "", "", err
	}
	connections = slices.DeleteFunc(connections, func(c identity.Connection) bool { return c.User != member.Name })
	apps, err = account.Apps{Connections: connections, Action: holder.Path + "/disconnect"}.Card(v.Request)
	return token, apps, err
}

func (v *visit) holder(member identity.Member) account.Holder {
	path := v.path("members", member.Name)
	return account.Holder{Directory: v.Identity, Database: v.database, User: member.Name, Path: path, Back: path}
}

func (v *visit) saveMember(member identity.Member) error {
	show := func() error { return v.member(member) }
	posted, err := v.postedMember()
	if err != nil {
		return v.again(err, show)
	}
	if member.Name == v.by.User && !posted.Admin {
		return v.again(invalid(v.T("You cannot take away your own rights as an admin. Ask another admin.")), show)
	}
	for key, value := range member.Attrs {
		if _, kept := posted.Attrs[key]; !kept && typable(value) {
			posted.Attrs[key] = ""
		}
	}
	change := identity.MemberChange{Admin: &posted.Admin, Groups: &posted.Groups, Attrs: posted.Attrs}
	if err := v.Identity.ChangeMember(v.Context(), v.by, v.database, member.Name, change); err != nil {
		return v.again(err, show)
	}
	return v.Done(nil, v.T("Saved."), v.path("members", member.Name))
}

func (v *visit) removeMember(member identity.Member) error {
	if member.Name == v.by.User {
		return invalid(v.T("You cannot take away your own rights as an admin. Ask another admin."))
	}
	err := v.RemoveMember(v.Context(), v.by, v.database, member.Name)
	if _, gone := v.namedMember(); err != nil && gone != nil {
		err = invalid(v.T("{0} is removed, but the database did not answer, so their grants and shares remain. Add and remove them again later.", member.Name))
	}
	return v.Done(err, v.T("{0} is no longer a member.", member.Name), v.path("members"))
}

func (v *visit) viewAs(member identity.Member) error {
	v.ViewAs(v.database, member.Name)
	return v.Redirect(page.Path(v.database))
}

type linkPage struct {
	identity.Link

	User, Address string
}

func (v *visit) newLink(member identity.Member) error { return v.showLink(member.Name) }

func (v *visit) showLink(user string) error {
	link, err := v.Identity.NewLink(v.Context(), v.by, v.database, user)
	if err != nil {
		return err
	}
	return v.show("members", "member_link.html", v.T("Sign-in link for {0}", user), nil, linkPage{link, user, link.URL(v.Visit.URL)})
}

func (v *visit) issueToken(member identity.Member) error {
	return v.holder(member).IssueToken(v.Request, v.shell("members", member.Name))
}

func (v *visit) deleteToken(member identity.Member) error {
	return v.holder(member).DeleteToken(v.Request)
}

func (v *visit) disconnectApp(member identity.Member) error {
	// The directory judges by the app's own database, of which the visitor may be no admin.
	if err := v.Identity.MayManageAccount(v.Context(), v.by, v.database, member.Name); err != nil {
		return err
	}
	return account.Disconnect(v.Request, v.Identity, member.Name, v.path("members", member.Name))
}
