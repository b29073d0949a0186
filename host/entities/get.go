package entities

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/richtext"
	"cellarer/host/store"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// Get is get_entity.
func (s *Service) Get(ctx context.Context, agent Agent, args *abi.Get) (json.RawMessage, error) {
	return run(ctx, s, agent, func(s *session) (json.RawMessage, error) {
		row, err := s.from(args.Type, nil)
		if err != nil {
			return nil, err
		}
		g := &getter{row: row, outputs: project(row, args.Props), stateful: s.record.Writable && len(row.Type.Locator) > 0}
		statements := g.statements(expr.All(row.HasID(args.ID), row.Readable()), len(args.Props) > 0)
		if err := row.Query.Err(); err != nil {
			return nil, err
		}
		if err := s.read(ctx, statements...); err != nil {
			return nil, err
		}
		if g.cells == nil {
			return nil, notFound(row.Type, args.ID)
		}
		return g.result(), nil
	})
}

func notFound(t *model.EntityType, id any) *abi.Error {
	return abi.Errorf(abi.CodeNotFound, "no %s with the id `%.200v`", t.Name, id).WithHint("it may not exist, or may not be visible to you")
}

// getter reads one entity. Its statement's columns are the outputs, the
// captions, and for an entity that can be written its sharing and what its
// version is made of.
type getter struct {
	row      *expr.Row
	outputs  projection
	stateful bool

	// captions name the references whose labels are selected.
	captions    []string
	shown       int
	cells       []value.Value
	attachments []byte
}

func (g *getter) statements(where string, partial bool) []store.Statement {
	row, columns := g.row, g.outputs.columns()
	g.shown = len(columns)
	statements := make([]store.Statement, 1, 2)
	if g.stateful && len(row.Type.Key) > 0 {
		statements = append(statements, g.listAttachments(where))
	}
	columns = append(columns, g.captionColumns()...)
	if g.stateful {
		columns = append(columns, sharingColumn(row))
		if partial {
			columns = append(columns, project(row, nil).columns()...)
		}
	}
	statements[0] = row.Query.Statement("SELECT " + strings.Join(columns, ", ") + fromWhere(row, where) + " LIMIT 1")
	statements[0].Row = func(cells []value.Value) error {
		g.cells = slices.Clone(cells)
		return nil
	}
	return statements
}

// captionColumns follows the references among the outputs, as far as a statement can join.
func (g *getter) captionColumns() (columns []string) {
	for _, output := range g.outputs[1:] {
		p := output.Term.Property()
		if p == nil || p.Owner != g.row.Type || !strings.EqualFold(p.Name, output.Name) || !g.row.Follows(p.Reference) || len(g.captions) == expr.MaxJoins/2 {
			continue
		}
		if len(p.Reference.To.Caption(g.row.Shows)) > 0 {
			columns = append(columns, g.row.Follow(p.Reference).Caption().SQL())
			g.captions = append(g.captions, output.Name)
		}
	}
	return columns
}

func (g *getter) result() []byte {
	labels, rest := g.labels(g.cells[g.shown:])
	text := append(make([]byte, 0, 512), `{"entity":{`...)
	text, cut := g.outputs.appendWithin(text, g.cells[:g.shown], listRoom-len(labels)-len(g.attachments))
	if g.stateful {
		whole := rest[1:]
		if len(whole) == 0 {
			whole = g.cells[:g.shown]
		}
		text = expr.AppendString(append(text, `,"_version":`...), version(whole))
		text = expr.AppendString(append(text, `,"_sharing":`...), sharingOf(rest[0].Text))
	}
	text = append(append(append(text, `},"labels":{`...), labels...), `},"attachments":[`...)
	result := page{text: append(text, g.attachments...), cut: cut}
	result.endList()
	return result.end("")
}

func (g *getter) labels(cells []value.Value) (text []byte, rest []value.Value) {
	for i, name := range g.captions {
		if cells[i].Text == "" {
			continue
		}
		if text != nil {
			text = append(text, ',')
		}
		text = expr.AppendString(append(expr.AppendString(text, name), ':'), richtext.Describe(cells[i].Text))
	}
	return text, cells[len(g.captions):]
}

// version is a hash of all that the caller sees of an entity, so it tells them nothing more.
func version(cells []value.Value) string {
	key := make([]byte, 0, 256)
	for _, cell := range cells {
		key = cell.AppendKey(key)
	}
	sum := sha256.Sum256(key)
	return hex.EncodeToString(sum[:8])
}
