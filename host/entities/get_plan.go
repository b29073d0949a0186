package entities

import (
	"encoding/json"
	"strconv"
	"strings"

	"cellarer/host/database"
	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// keptPlans is how many plans of get_entity the service keeps.
const keptPlans = 2048

// getPlan is how to read one entity. Its statement's columns are the outputs,
// the label, the captions and, for an entity that can be written, whether it has
// attachments, its sharing, and what its version is made of.
type getPlan struct {
	t       *model.EntityType
	outputs projection
	// shown is how many columns the outputs have.
	shown int
	// labelled says that the entity's own label follows them.
	labelled bool
	// captions are the references whose labels are selected.
	captions         []caption
	stateful         bool
	entity, attached expr.Template
}

type caption struct {
	name string
	// list says that the label is a JSON array, for a list of references.
	list bool
}

// getShape is all that a plan depends on. A change of the grants, the shares or
// the schema makes new rights, and one of the caller a new catalog version.
type getShape struct {
	rights                *rights.Rights
	catalog               int64
	user, reach, typeName string
	// admin is true of any user in a script that asks for an admin's rights.
	admin bool
	// groups may differ from one JWT of a user's to the next.
	groups string
}

func (s *session) shape(typeName string) getShape {
	return getShape{
		rights: s.snapshot.Rights, catalog: s.Caller.CatalogVersion, typeName: typeName, reach: strings.Join(s.Reach.Read, "\x00"),
		user: s.Caller.User, admin: s.Caller.Admin, groups: strings.Join(s.Caller.Groups, "\x00"),
	}
}

// planGet returns a plan, and the values for its slots. Compiling takes as long
// as running, so the plan for a whole entity with a numbered key is kept.
func (s *Service) planGet(session *session, args *abi.Get) (*getPlan, []value.Value, error) {
	text, _ := args.ID.(string)
	if number, ok := args.ID.(json.Number); ok {
		text = string(number)
	}
	number, notNumber := strconv.ParseInt(text, 10, 64)
	slots, keepable := []value.Value{value.Integer(number)}, notNumber == nil && len(args.Props) == 0
	shape := session.shape(args.Type)
	if keepable {
		if plan, ok := s.getPlans.Get(shape); ok {
			return plan, slots, nil
		}
	}
	row, err := session.from(args.Type, nil)
	if err != nil {
		return nil, nil, err
	}
	hasID, key := row.HasID(args.ID), row.Type.Key
	if keepable = keepable && len(key) == 1 && key[0].Type == (model.Type{Kind: model.Integer}); keepable {
		hasID = "(" + row.Stored(key[0]) + " = " + row.Query.Slot(0) + row.Query.Pick(")", "::int8)")
	}
	plan := session.compileGet(row, expr.All(hasID, row.Readable()), args.Props)
	if err := row.Query.Err(); err != nil {
		return nil, nil, err
	}
	if keepable && !row.Query.ReadsClock() {
		s.getPlans.Add(shape, plan)
	}
	return plan, slots, nil
}

func (s *session) compileGet(row *expr.Row, where string, props []string) *getPlan {
	q, t := row.Query, row.Type
	p := &getPlan{t: t, outputs: project(row, props), stateful: s.record.Writable && len(t.Locator) > 0}
	columns := p.outputs.columns()
	p.shown = len(columns)
	if p.labelled = p.outputs.index(expr.LabelName) < 0; p.labelled {
		columns = append(columns, row.Label().SQL())
	}
	var attached string
	if p.stateful {
		attached = " FROM " + database.AttachmentsTable + " a WHERE a.type = " + q.Text(t.Name) + " AND a.entity = "
		p.attached = q.Template("SELECT " + attachmentColumns + attached + "(SELECT " + row.IDText() + fromWhere(row, where) + " LIMIT 1) ORDER BY a.name" + q.Pick("", ` COLLATE "C"`))
	}
	columns = append(columns, p.captionColumns(row)...)
	if p.stateful {
		hasAttachments, sharing := "EXISTS (SELECT 1"+attached+row.IDText()+")", "NULL"
		if s.snapshot.Rights.HasShares(t) {
			sharing = sharingColumn(row)
		}
		if columns = append(columns, hasAttachments, sharing); len(props)+len(t.Formulas) > 0 {
			columns = append(columns, versioned(row)...)
		}
	}
	p.entity = q.Template("SELECT " + strings.Join(columns, ", ") + fromWhere(row, where) + " LIMIT 1")
	return p
}

// captionColumns follows the first references among the outputs.
func (p *getPlan) captionColumns(row *expr.Row) (columns []string) {
	for _, output := range p.outputs[1:] {
		property := output.Term.Property()
		if property == nil || property.Owner != row.Type || !strings.EqualFold(property.Name, output.Name) || len(p.captions) == expr.MaxJoins/2 {
			continue
		}
		switch {
		case row.FollowsItems(property) && row.HasCaption(property.Items):
			columns = append(columns, row.ItemLabels(property))
		case row.Follows(property.Reference) && row.HasCaption(property.Reference.To):
			columns = append(columns, row.CaptionOf(property.Reference))
		default:
			continue
		}
		p.captions = append(p.captions, caption{output.Name, property.Type.List})
	}
	return columns
}
