package apps

import (
	"context"
	"strings"

	"cellarer/host/entities"
	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// EntityRequest is the arguments of inspect_entity.
type EntityRequest struct {
	Type string `json:"type"`
	ID   any    `json:"id"`
	// Whole names the properties whose values are wanted as they are stored.
	Whole []string `json:"whole,omitempty"`
}

// Inspection is what a form must know of an entity beyond what get_entity tells.
type Inspection struct {
	CanUpdate bool `json:"can_update"`
	CanDelete bool `json:"can_delete"`
	CanShare  bool `json:"can_share"`
	// Shared says to one who can share the entity that there are shares to list.
	Shared bool `json:"shared"`
	// Updatable lists the properties that the caller may set on this entity.
	Updatable []string `json:"updatable"`
	// Whole has texts uncut and with their images, binary values in base64, and lists and documents as JSON.
	Whole map[string]string `json:"whole,omitempty"`
}

// Inspect is inspect_entity.
func (s *Service) Inspect(ctx context.Context, agent entities.Agent, args *EntityRequest) (*Inspection, error) {
	found := false
	inspection, err := look(ctx, s, agent, "", func(s *sight) (*Inspection, error) {
		t, missing := s.Type(args.Type)
		if missing != nil {
			return nil, missing
		}
		row, result := s.from(t, nil), &Inspection{Whole: map[string]string{}}
		columns, passed := s.tests(row, result)
		var outputs []expr.Output
		for _, name := range args.Whole {
			p, missing := s.Property(t, name)
			if missing != nil {
				return nil, missing
			}
			output := row.Show(p.Name, p)
			outputs, columns = append(outputs, output), append(columns, output.Columns...)
		}
		where := expr.All(row.HasID(args.ID), row.Readable())
		statement := row.Query.Statement("SELECT " + strings.Join(columns, ", ") + " FROM " + row.Tables() + " WHERE " + where + " LIMIT 1")
		statement.Row = func(cells []value.Value) error {
			for i, pass := range passed {
				if cells[i].Int == 1 {
					pass()
				}
			}
			cells = cells[len(passed):]
			for _, output := range outputs {
				var whole any
				whole, cells = output.Plain(cells)
				if text, ok := whole.(string); ok {
					result.Whole[output.Name] = strings.Clone(text)
				}
			}
			return nil
		}
		passed[0] = func() { found = true }
		s.statements = append(s.statements, statement)
		return result, row.Query.Err()
	})
	if err == nil && !found {
		return nil, abi.Errorf(abi.CodeNotFound, "no %s with the id `%.200v`", args.Type, args.ID).WithHint("it may not exist, or may not be visible to you")
	}
	return inspection, err
}

// tests returns conditions on the row, each with what to note if it holds. The
// first always holds.
func (s *sight) tests(row *expr.Row, result *Inspection) (conditions []string, passed []func()) {
	t, can := row.Type, s.can(row.Type)
	conditions, passed = []string{expr.True}, []func(){nil}
	test := func(guard expr.Guard, pass func()) {
		conditions, passed = append(conditions, row.Meets(guard)), append(passed, pass)
	}
	if can&rights.Delete != 0 {
		guard, _ := s.view.Allows(rights.Delete, t, nil)
		test(guard, func() { result.CanDelete = true })
		if len(t.Key) > 0 {
			test(s.view.Manages(t), func() { result.CanShare = true })
			test(hasShares, func() { result.Shared = result.CanShare })
		}
	}
	if can&rights.Update == 0 {
		return conditions, passed
	}
	guard, _ := s.view.Allows(rights.Update, t, nil)
	test(guard, func() { result.CanUpdate = true })
	for _, p := range s.Properties(t) {
		if guard, barred := s.view.Allows(rights.Update, t, []*model.Property{p}); barred == nil {
			test(guard, func() { result.Updatable = append(result.Updatable, p.Name) })
		}
	}
	return conditions, passed
}

func hasShares(row *expr.Row) string {
	return "EXISTS (SELECT 1 FROM " + rights.SharesTable + " s WHERE s.type = " + row.Query.Text(row.Type.Name) + " AND s.entity = " + row.IDText() + ")"
}
