package host

import (
	"context"

	"cellarer/host/gate"
	"cellarer/host/insight"
)

func (h *Host) openInsight(context.Context) error {
	service := insight.New(h.Databases, h.Usage)
	h.Entities.OnSlowRead(service.NoteSlowRead)
	h.offer(gate.InsightOperations(service))
	return nil
}
