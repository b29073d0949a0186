package admin

import (
	"net/url"
	"slices"
	"strings"

	"cellarer/host/identity"
)

type membersPage struct {
	Members []identity.Member
	Tokens  map[string]*identity.Token
	Pager   pager
}

func (v *visit) members() error {
	members, err := v.Identity.Members(v.Context(), v.database)
	if err != nil {
		return err
	}
	tokens, err := v.Identity.Tokens(v.Context(), v.database)
	if err != nil {
		return err
	}
	data := membersPage{Tokens: map[string]*identity.Token{}}
	for _, token := range tokens {
		data.Tokens[token.User] = &token
	}
	sought := strings.ToLower(strings.TrimSpace(v.Query("q")))
	data.Members, data.Pager = cut(v, slices.DeleteFunc(members, func(m identity.Member) bool {
		return !strings.Contains(strings.ToLower(m.Name+" "+strings.Join(m.AllGroups(), " ")), sought)
	}))
	return v.show("members", "members.html", v.T("Members"), v.URL.Query(), data)
}

type newMemberPage struct {
	Groups []string
	// Existing is the name of an account that the admin must vouch for.
	Existing string
}

func (v *visit) newMemberForm() error { return v.showNewMember("") }

func (v *visit) showNewMember(existing string) error {
	groups, err := v.Identity.Groups(v.Context(), v.database)
	if err != nil {
		return err
	}
	return v.show("members", "member_new.html", v.T("Add a member"), url.Values{}, newMemberPage{groups, existing})
}

func (v *visit) addMember() error {
	member, err := v.postedMember()
	if err != nil {
		return v.again(err, v.newMemberForm)
	}
	member.Name = v.Field("name")
	existing, err := v.Identity.Account(v.Context(), member.Name)
	if err != nil {
		return err
	}
	// Accounts are the server's, so a common name may be a stranger's.
	if _, outsider := v.Identity.Caller(v.Context(), v.database, member.Name); existing != nil && outsider != nil && v.Field("same") != existing.Name {
		return v.again(invalid(v.T("An account named {0} exists on this server. If it is not this person's, choose another name.", existing.Name)),
			func() error { return v.showNewMember(existing.Name) })
	}
	if err := v.Identity.AddMember(v.Context(), v.by, member, nil); err != nil {
		return v.again(err, v.newMemberForm)
	}
	if existing != nil {
		return v.Done(nil, v.T("{0} is now a member, and signs in as before.", existing.Name), v.path("members", existing.Name))
	}
	return v.showLink(member.Name)
}

// postedMember reads the fields that a new and an old member's forms share.
func (v *visit) postedMember() (identity.Member, error) {
	member := identity.Member{Database: v.database, Admin: v.Field("admin") != "", Groups: v.list("groups"), Attrs: map[string]string{}}
	for line := range strings.Lines(v.Field("attrs")) {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		key, value, ok := strings.Cut(line, "=")
		if !ok {
			return member, invalid(v.T("The attribute `{0}` has no value. Write each as `key=value`.", line))
		}
		member.Attrs[strings.ToLower(strings.TrimSpace(key))] = strings.TrimSpace(value)
	}
	return member, nil
}
