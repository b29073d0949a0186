package modelling

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"cellarer/host/ddl"
	"cellarer/host/exactjson"
	"cellarer/host/identity"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/suggest"
	"cellarer/sdk/abi"
)

// NoApp stands for an app's name, to ask for what is in none.
const NoApp = "_none"

// Get is get_model. The result is that of [Overview], [Inventory], [Tables], [Groups], [History] or [Users].
func (s *Service) Get(ctx context.Context, agent Agent, args *abi.GetModel) (json.RawMessage, error) {
	result, err := s.get(ctx, agent, args)
	if err != nil {
		return nil, err
	}
	return exactjson.Encode(result), nil
}

func (s *Service) get(ctx context.Context, agent Agent, args *abi.GetModel) (any, error) {
	narrowed := args.App != "" || args.Type != ""
	switch {
	case args.View != "" && !slices.Contains(views, args.View):
		return nil, oneOf(invalid("", "no view `%.40s`", args.View), args.View, views)
	case args.App != "" && args.Type != "", args.UsedBy != "" && (narrowed || args.View != ""), narrowed && args.View != "" && args.View != "ddl":
		return nil, invalid("only the view ddl can be narrowed to an app or a type", "give one of `app`, `type`, `view` and `used_by`")
	}
	db, record, err := s.open(ctx, agent)
	if err != nil {
		return nil, err
	}
	v, version, err := s.look(ctx, agent)
	if err != nil {
		return nil, err
	}
	if args.View == "history" {
		return history(ctx, db, args.Cursor)
	}
	p, err := newPager(version, args.Cursor)
	if err != nil {
		return nil, err
	}
	in, err := v.scope(args.App, args.Type)
	switch {
	case err != nil:
		return nil, err
	case args.UsedBy != "":
		return v.users(p, args.UsedBy)
	case args.View == "groups":
		return v.groups(p), nil
	case args.View == "ddl":
		return v.tables(ctx, p, in)
	case narrowed:
		items := take(p, v.items(in))
		return &Inventory{items, p.more}, nil
	}
	return v.overview(p, record), nil
}

var views = []string{"ddl", "groups", "history"}

// look returns the model as it is now, and the version of its design.
func (s *Service) look(ctx context.Context, agent Agent) (*view, int64, error) {
	db, record, err := s.open(ctx, agent)
	if err != nil {
		return nil, 0, err
	}
	snapshot, err := db.Now(ctx)
	if err != nil {
		return nil, 0, err
	}
	members, err := s.Directory.Members(ctx, record.Name)
	return &view{survey: newSurvey(snapshot.Model, snapshot.Policy), source: snapshot.Source, caller: agent.Caller, members: members}, snapshot.DesignVersion(), err
}

func (v *view) scope(app, typeName string) (scope, error) {
	switch {
	case app == NoApp:
		return v.inApp(""), nil
	case app != "":
		name, err := v.known().need(model.PartKey{Kind: model.AppKind, ID: app})
		return v.inApp(name), err
	case typeName != "":
		name, err := v.known().need(typeKey(typeName))
		if err != nil {
			return scope{}, err
		}
		return v.ofType(v.entityType(name)), nil
	}
	return v.everything(), nil
}

// Inventory is a page of an app's or a type's items.
type Inventory struct {
	Items []abi.Item `json:"items"`
	More
}

// Tables is a page of CREATE statements.
type Tables struct {
	DDL []string `json:"ddl"`
	More
}

// tables asks the source only for those on the page.
func (v *view) tables(ctx context.Context, p *pager, in scope) (*Tables, error) {
	page := &Tables{DDL: []string{}}
	for p.seen = p.skip; p.seen < len(in.types) && !p.more.Truncated; {
		statements, err := ddl.Show(ctx, v.source, in.types[p.seen])
		if err != nil {
			return nil, err
		}
		page.DDL = append(page.DDL, take(p, []string{statements})...)
	}
	page.More = p.more
	return page, nil
}

// Groups is a page of who has what rights.
type Groups struct {
	UserGroups   []abi.Item `json:"user_groups"`
	RightsGroups []abi.Item `json:"rights_groups"`
	// Grants are those outside rights groups, which only the command line changes.
	Grants  []directGrant `json:"grants"`
	Members []member      `json:"members"`
	More
}

type directGrant struct {
	To string `json:"to"`
	grant
}

type member struct {
	Name  string `json:"name"`
	Admin bool   `json:"admin,omitempty"`
	// Attributes are the names of those that a row rule can use.
	Attributes []string `json:"attributes,omitempty"`
}

func memberOf(m identity.Member) member {
	listed := member{Name: m.Name, Admin: m.Admin}
	for key := range m.Attrs {
		listed.Attributes = append(listed.Attributes, key)
	}
	slices.Sort(listed.Attributes)
	return listed
}

func (v *view) groups(p *pager) *Groups {
	var grants []directGrant
	for _, g := range v.policy.Grants {
		if !strings.HasPrefix(g.To, rights.GroupPrefix) {
			grants = append(grants, directGrant{g.To, grantOf(g)})
		}
	}
	members := make([]member, len(v.members))
	for i, m := range v.members {
		members[i] = memberOf(m)
	}
	groups := &Groups{UserGroups: take(p, v.groupItems(model.UserGroupKind)), RightsGroups: take(p, v.groupItems(model.RightsGroupKind))}
	groups.Grants, groups.Members = take(p, grants), take(p, members)
	groups.More = p.more
	return groups
}

// Users is a page of what uses an element.
type Users struct {
	Kind   model.PartKind `json:"kind"`
	ID     string         `json:"id"`
	UsedBy []User         `json:"used_by"`
	More
}

func (v *view) users(p *pager, element string) (*Users, error) {
	key, err := v.known().element(element)
	if err != nil {
		return nil, err
	}
	users := take(p, v.usersOf(key))
	return &Users{key.Kind, key.ID, users, p.more}, nil
}

// element finds an id that may follow its kind and a colon. Without one, a type comes before its form.
func (k known) element(text string) (key model.PartKey, err error) {
	if kind, id, ok := strings.Cut(text, ":"); ok && slices.Contains(kinds, model.PartKind(kind)) {
		key.Kind = model.PartKind(kind)
		key.ID, err = k.need(model.PartKey{Kind: key.Kind, ID: id})
		return key, err
	}
	var found []model.PartKey
	var choices, all []string
	for _, kind := range kinds {
		if id, ok := k.find(model.PartKey{Kind: kind, ID: text}); ok && (kind != model.FormKind || !k.has(typeKey(text))) {
			found = append(found, model.PartKey{Kind: kind, ID: id})
			choices = append(choices, qualified(found[len(found)-1]))
		}
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return key, invalid("write "+strings.Join(choices, " or "), "several elements are called `%s`", text)
	}
	for other, ids := range k {
		// What has a dot is a property, and its type is no answer to that.
		if other.Kind == model.PropertyKind || !strings.Contains(text, ".") {
			all = append(all, ids...)
		}
	}
	return key, suggest.For(abi.Errorf(abi.CodeNotFound, "no element `%.200s`", text).WithHint("get_model gives the ids; a property's is type.name"), text, all)
}
