package entities

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/richtext"
	"cellarer/host/store"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// Get is get_entity.
func (s *Service) Get(ctx context.Context, agent Agent, args *abi.Get) (json.RawMessage, error) {
	return run(ctx, s, agent, func(session *session) (json.RawMessage, error) {
		plan, slots, err := s.planGet(session, args)
		if err != nil {
			return nil, err
		}
		g := &getter{getPlan: plan}
		if err := session.read(ctx, g.readEntity(slots)); err != nil {
			return nil, err
		}
		if g.cells == nil {
			return nil, notFound(plan.t, args.ID)
		}
		if g.stateful && g.afterLabel()[len(g.captions)].Int == 1 {
			if err := session.read(ctx, g.listAttachments(slots)); err != nil {
				return nil, err
			}
		}
		return g.result(), nil
	})
}

func notFound(t *model.EntityType, id any) *abi.Error {
	return abi.Errorf(abi.CodeNotFound, "no %s with the id `%.200v`", t.Name, id).WithHint("it may not exist, or may not be visible to you")
}

// getter reads one entity by a plan.
type getter struct {
	*getPlan

	cells       []value.Value
	attachments []byte
}

func (g *getter) readEntity(slots []value.Value) store.Statement {
	statement := g.entity.Fill(slots)
	statement.Row = func(cells []value.Value) error {
		g.cells = slices.Clone(cells)
		return nil
	}
	return statement
}

func (g *getter) listAttachments(slots []value.Value) store.Statement {
	statement := g.attached.Fill(slots)
	statement.Row = func(cells []value.Value) error {
		if g.attachments != nil {
			g.attachments = append(g.attachments, ',')
		}
		g.attachments = appendValue(g.attachments, attachmentOf(cells))
		return nil
	}
	return statement
}

func (g *getter) afterLabel() []value.Value {
	if g.labelled {
		return g.cells[g.shown+1:]
	}
	return g.cells[g.shown:]
}

func (g *getter) result() []byte {
	labels, rest := g.labels(g.afterLabel())
	text := append(make([]byte, 0, 768), `{"entity":{`...)
	text, cut := g.outputs.appendWithin(text, g.cells[:g.shown], listRoom-len(labels)-len(g.attachments))
	if g.labelled {
		text = expr.AppendString(append(text, `,"_label":`...), richtext.Describe(g.cells[g.shown].Text))
	}
	if g.stateful {
		whole := rest[2:]
		if len(whole) == 0 {
			whole = g.cells[:g.shown]
		}
		text = expr.AppendString(append(text, `,"_version":`...), version(whole))
		text = expr.AppendString(append(text, `,"_sharing":`...), sharingOf(rest[1].Text))
	}
	text = append(append(append(text, `},"labels":{`...), labels...), `},"attachments":[`...)
	result := page{text: append(text, g.attachments...), cut: cut}
	result.endList()
	return result.end("")
}

func (g *getter) labels(cells []value.Value) (text []byte, rest []value.Value) {
	for i, c := range g.captions {
		if cells[i].Text == "" || c.list && (cells[i].Text == "[]" || len(text)+len(cells[i].Text) > listRoom/2) {
			continue
		}
		if text != nil {
			text = append(text, ',')
		}
		format := expr.Format{Type: model.Type{Kind: model.Text}}
		if c.list {
			format.Type.Kind = model.JSON
		}
		text = format.Append(append(expr.AppendString(text, c.name), ':'), cells[i])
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
