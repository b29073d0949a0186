package entities

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"cellarer/host/expr"
	"cellarer/host/identity"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// Subject is the result of explain_access with no type: who the user is.
type Subject struct {
	Database   string            `json:"database"`
	User       string            `json:"user"`
	Anonymous  bool              `json:"anonymous,omitempty"`
	Admin      bool              `json:"admin"`
	Groups     []string          `json:"groups"`
	Attributes map[string]string `json:"attributes,omitempty"`
	// Scopes are those of the token in use, so they are missing for another user.
	Scopes []string `json:"scopes,omitempty"`
}

// Access is the result of explain_access for a type or an entity.
type Access struct {
	Subject

	Type string `json:"type"`
	ID   any    `json:"id,omitempty"`
	// Can is what the user may do to the entity, or to some entities of the type.
	Can    []string      `json:"can"`
	Grants []GrantReport `json:"grants"`
	// Share is the level of the user's share of the entity, their own or inherited.
	Share   string `json:"share,omitempty"`
	Summary string `json:"summary,omitempty"`
}

// GrantReport is one of a user's grants. Only admins are told its rule and what
// it hides, since those name things that the user may not know of.
type GrantReport struct {
	To       string   `json:"to"`
	Type     string   `json:"type"`
	Can      []string `json:"can"`
	HasRule  bool     `json:"has_rule"`
	Where    string   `json:"where,omitempty"`
	Hide     []string `json:"hide,omitempty"`
	Mask     []string `json:"mask,omitempty"`
	ReadOnly []string `json:"read_only,omitempty"`
	// Admits says whether the rule is true of the entity, and Values what it read there.
	Admits *bool           `json:"admits,omitempty"`
	Values json.RawMessage `json:"values,omitempty"`
	// Problem says why the grant admits nothing for this user.
	Problem string `json:"problem,omitempty"`
}

// Explain is explain_access. Its result is a [Subject] or an [Access].
func (s *Service) Explain(ctx context.Context, agent Agent, args *abi.ExplainAccess) (any, error) {
	subject, err := s.subject(ctx, agent.Caller, args.User)
	if err != nil {
		return nil, err
	}
	who := Subject{Database: subject.Database, User: subject.User, Anonymous: subject.Anonymous(), Admin: subject.Admin,
		Groups: append([]string{}, subject.Groups...), Attributes: subject.Attrs}
	if subject == agent.Caller {
		who.Scopes = subject.Scopes.Names()
	}
	if args.Type == "" && args.ID == nil {
		return &who, nil
	}
	return run(ctx, s, agent, func(asker *session) (*Access, error) {
		t, missing := asker.Type(args.Type)
		if missing != nil {
			return nil, missing
		}
		e := &explainer{asker, s.session(Agent{Caller: subject, Reach: rights.FullReach}, asker.record, asker.snapshot), t, Access{Subject: who}}
		e.listGrants()
		var err error
		if args.ID == nil {
			err = asker.read(ctx)
		} else {
			err = e.testEntity(ctx, args.ID)
		}
		if err != nil {
			return nil, err
		}
		e.listLapsed()
		return e.summarize(), nil
	})
}

func (s *Service) subject(ctx context.Context, caller *identity.Caller, user string) (*identity.Caller, error) {
	switch {
	case user == "" || strings.EqualFold(user, caller.User):
		return caller, nil
	case !caller.Admin:
		return nil, abi.Errorf(abi.CodeForbidden, "only an admin may ask about another user").WithHint("leave out `user`")
	case strings.EqualFold(user, identity.Public):
		return &identity.Caller{Database: caller.Database, Scopes: identity.ScopeRead}, nil
	}
	return s.directory.Caller(ctx, caller.Database, user)
}

type explainer struct {
	asker, subject *session
	t              *model.EntityType
	access         Access
}

func (e *explainer) listGrants() {
	e.access.Type, e.access.Can, e.access.Grants = e.t.Name, e.subject.can(e.t).Names(), []GrantReport{}
	for _, g := range e.subject.view.Grants(e.t) {
		report := GrantReport{To: g.To, Type: g.Type, Can: g.Can.Names(), HasRule: g.Rule != nil}
		if e.asker.Caller.Admin {
			report.Where, report.Hide, report.Mask, report.ReadOnly = g.Where, g.Hide, g.Mask, g.ReadOnly
			if g.Rule != nil {
				if _, problem := e.subject.query(nil).From(expr.Everything{}, e.t).Rule(g.Rule); problem != nil {
					report.Problem = problem.Message
				}
			}
		}
		e.access.Grants = append(e.access.Grants, report)
	}
}

func (e *explainer) listLapsed() {
	if !e.asker.Caller.Admin {
		return
	}
	for _, g := range e.subject.view.Lapsed(e.t) {
		e.access.Grants = append(e.access.Grants, GrantReport{To: g.To, Type: g.Type, Can: g.Can.Names(), HasRule: g.Where != "",
			Where: g.Where, Hide: g.Hide, Mask: g.Mask, ReadOnly: g.ReadOnly, Problem: rights.Problem(e.asker.Model, g, e.t)})
	}
}

// probes are the columns of one statement, each with what takes its cells.
type probes struct {
	columns []string
	readers []func(cells []value.Value) []value.Value
}

func (p *probes) test(condition string, then func(holds bool)) {
	p.columns = append(p.columns, condition)
	p.readers = append(p.readers, func(cells []value.Value) []value.Value {
		then(cells[0].Int == 1)
		return cells[1:]
	})
}

// testEntity finds the entity as the asker, and tests the subject's rights on it.
func (e *explainer) testEntity(ctx context.Context, id any) error {
	view, possible := e.subject.view, e.subject.can(e.t)
	row := e.subject.query(nil).From(e.asker.view, e.t)
	var p probes
	var can rights.Actions
	readable := row.Meets(view.Rows(e.t))
	for _, action := range []rights.Actions{rights.Read, rights.Update, rights.Delete} {
		guard, _ := view.Allows(action, e.t, nil)
		p.test(expr.All(readable, row.Meets(guard)), func(holds bool) {
			if holds {
				can |= action & possible
			}
		})
	}
	for _, level := range []rights.Level{rights.Viewer, rights.Expander, rights.Editor, rights.Owner, rights.NoAccess} {
		if guard := view.Shared(e.t, level, level); guard != nil && !e.subject.Caller.Admin {
			p.test(row.Meets(guard), func(holds bool) {
				if holds {
					e.access.Share = level.String()
				}
			})
		}
	}
	if e.asker.Caller.Admin {
		e.testRules(row, &p)
	}
	where := expr.All(row.HasID(id), row.Readable())
	statement := row.Query.Statement("SELECT " + strings.Join(p.columns, ", ") + fromWhere(row, where) + " LIMIT 1")
	statement.Row = func(cells []value.Value) error {
		for _, read := range p.readers {
			cells = read(cells)
		}
		e.access.ID, e.access.Can = id, can.Names()
		return nil
	}
	if err := row.Query.Err(); err != nil {
		return err
	}
	if err := e.asker.read(ctx, statement); err != nil || e.access.ID != nil {
		return err
	}
	return notFound(e.t, id)
}

func (e *explainer) testRules(row *expr.Row, p *probes) {
	for i, g := range e.subject.view.Grants(e.t) {
		report, condition := &e.access.Grants[i], expr.True
		if g.Rule != nil {
			condition, _ = row.Unrestricted().Rule(g.Rule)
		}
		p.test(condition, func(holds bool) { report.Admits = &holds })
		if g.Rule == nil || report.Problem != "" || !slices.Contains(e.asker.Reach.Read, abi.AllTypes) {
			continue
		}
		var operands projection
		for _, operand := range g.Rule.Operands() {
			operands = append(operands, row.Project(operand))
		}
		p.columns = append(p.columns, operands.columns()...)
		p.readers = append(p.readers, func(cells []value.Value) []value.Value {
			width := len(operands.columns())
			report.Values, _ = operands.appendWithin([]byte("{"), cells[:width], 2000)
			report.Values = append(report.Values, '}')
			return cells[width:]
		})
	}
}

func (e *explainer) summarize() *Access {
	a := &e.access
	switch {
	case a.Admin:
		a.Summary = "an admin has every right in this database"
	case a.Share == rights.NoAccess.String():
		a.Summary = "a noaccess share closes this entity, whatever the grants say"
	case len(a.Can) > 0:
		a.Summary = "may " + strings.Join(a.Can, ", ") + " by these grants or by a share"
	case len(a.Grants) == 0:
		a.Summary = "no grant on " + a.Type + " is given to this user, their groups, signed_in or public"
	default:
		a.Summary = "nothing is allowed: " + strings.Join(a.reasons(), "; ")
	}
	return a
}

// reasons says of each grant why it does not help.
func (a *Access) reasons() (reasons []string) {
	for _, g := range a.Grants {
		reason := "gives only " + strings.Join(g.Can, ", ")
		switch {
		case g.Problem != "":
			reason = "admits nothing, as there is a problem: " + g.Problem
		case g.Admits != nil && !*g.Admits:
			reason = "has the rule `" + g.Where + "`, which is not true of this entity"
		case a.ID == nil:
			reason += ", which this token or database does not allow"
		}
		reasons = append(reasons, "the grant to "+g.To+" "+reason)
	}
	return reasons
}
