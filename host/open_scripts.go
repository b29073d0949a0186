package host

import (
	"context"

	"cellarer/host/gate"
	"cellarer/host/queries"
	"cellarer/host/scripts"
)

type scriptParts struct {
	Queries *queries.Service
	Scripts *scripts.Runner
}

func (h *Host) openScripts(context.Context) error {
	h.Queries = queries.New(h.Entities, h.Usage)
	h.offer(gate.QueryOperations(h.Queries))
	h.Scripts = scripts.New(scripts.Options{Sandbox: h.Sandbox, Operations: h.operations, Usage: h.Usage, Logger: h.Logger})
	h.Entities.RunScriptsWith(h.Scripts.Open)
	return nil
}
