package faults

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"cellarer/host/entities"
	"cellarer/host/transfer"
)

// write is a call of a tool. For an import, args is the file.
type write struct{ tool, args string }

const importing = "import"

// writes prepare a write of each kind. Each has the same effect in every round but the first.
var writes = []struct {
	name    string
	prepare func(s *shop, round int) write
}{
	{"write_entities", func(s *shop, round int) write {
		return write{"write_entities", fmt.Sprintf(`{"idempotency_key": "write-%d", "changes": [
			{"op": "create", "type": "job", "id": "$j", "values": {"name": "wall", "plan": {"name": "plan.txt", "text": "bricks"}}},
			{"op": "create", "type": "shift", "values": {"job": "$j", "hours": 8}},
			{"op": "upsert", "type": "job", "key": ["name"], "values": {"name": "door %[1]d"}},
			{"op": "update", "type": "job", "id": %d, "values": {"plan": {"name": "new.txt", "text": "tiles"}}}]}`, round, s.fullJob())}
	}},
	{"delete with cascades", func(s *shop, round int) write {
		return write{"delete_entities", fmt.Sprintf(`{"idempotency_key": "delete-%d", "type": "job", "ids": [%d]}`, round, s.fullJob())}
	}},
	{"undo", func(s *shop, _ int) write {
		deletion := s.write("delete_entities", fmt.Sprintf(`{"type": "job", "ids": [%d]}`, s.fullJob()))
		return write{"undo_change", `{"change_id": "` + deletion.ChangeID + `"}`}
	}},
	{"share", func(s *shop, _ int) write {
		return write{"share_entity", fmt.Sprintf(`{"type": "job", "id": "%d", "with": "clerk", "level": "owner"}`, s.fullJob())}
	}},
	{"attachment", func(s *shop, _ int) write {
		return write{"write_attachment", fmt.Sprintf(`{"type": "job", "id": %d, "name": "note.txt", "text": "again"}`, s.fullJob())}
	}},
	{"import", func(s *shop, _ int) write {
		file := filepath.Join(s.t.TempDir(), "job.csv")
		check(s.t, os.WriteFile(file, fmt.Appendf(nil, "id,name\n%d,changed\n,first\n,second\n", s.fullJob()), 0o600))
		return write{importing, file}
	}},
	{"scripts", func(s *shop, round int) write {
		if round == 0 {
			// The script hides the failure of its own write, which must fail the call all the same.
			s.admin.Call("write_model", `{"create": [{"kind": "entity_type", "set": {"name": "ticket"}}, {"kind": "script", "set": {"entity_type": "ticket", "event": "after_save",
				"source": "cellarer.call('get_entity', {type: 'job', id: 1}); try { cellarer.call('write_entities', {changes: [{op: 'create', type: 'job', values: {name: 'repair'}}]}) } catch {}"}}]}`)
		}
		return write{"write_entities", fmt.Sprintf(`{"idempotency_key": "script-%d", "changes": [{"op": "create", "type": "ticket", "values": {}}]}`, round)}
	}},
	{"write_model", func(s *shop, round int) write {
		named := strings.NewReplacer("part", fmt.Sprint("part", round)).Replace
		s.admin.Call("write_model", named(`{"create": [{"kind": "entity_type", "set": {"name": "part"}}, {"kind": "property", "set": {"entity_type": "part", "name": "stock", "type": "text"}}]}`))
		s.admin.Call("write_entities", named(`{"changes": [{"op": "create", "type": "part", "values": {"stock": "120"}}]}`))
		return write{"write_model", named(`{"update": [{"kind": "property", "id": "part.stock", "set": {"type": "integer"}}], "create": [
			{"kind": "property", "set": {"entity_type": "part", "name": "number", "type": "counter"}},
			{"kind": "rights_group", "set": {"name": "parts", "to": ["clerk"], "grants": [{"type": "part", "can": ["read"]}]}}]}`)}
	}},
}

// fullJob makes a job that has a file, shifts, a share and an attachment.
func (s *shop) fullJob() int {
	made := s.write("write_entities", `{"changes": [
		{"op": "create", "type": "job", "id": "$j", "values": {"name": "floor", "plan": {"name": "plan.txt", "text": "planks"}}},
		{"op": "create", "type": "shift", "values": {"job": "$j", "hours": 1}}, {"op": "create", "type": "shift", "values": {"job": "$j", "hours": 2}}]}`)
	id := int(made.IDs["$j"].(float64))
	s.admin.Call("share_entity", fmt.Sprintf(`{"type": "job", "id": "%d", "with": "clerk", "level": "viewer"}`, id))
	s.admin.Call("write_attachment", fmt.Sprintf(`{"type": "job", "id": %d, "name": "note.txt", "text": "mind the step"}`, id))
	return id
}

func (s *shop) overMCP(ctx context.Context, w write) error {
	if w.tool == importing {
		return s.inProcess(ctx, w)
	}
	return try(ctx, s.admin, w.tool, w.args)
}

// inProcess writes as the command line does. The end of ctx then reaches the write at once.
func (s *shop) inProcess(ctx context.Context, w write) error {
	if w.tool != importing {
		_, err := s.Server.Call(ctx, "shop", "ada", w.tool, []byte(w.args))
		return err
	}
	return s.Transfer(ctx, "shop", "ada", importing, func(agent entities.Agent) error {
		_, err := transfer.Import(ctx, s.Entities, agent, w.args, transfer.Options{})
		return err
	})
}
