package host

import (
	"context"

	"cellarer/host/gate"
	"cellarer/host/modelling"
)

type modellingParts struct {
	Modelling *modelling.Service
}

func (h *Host) openModelling(context.Context) error {
	h.Modelling = &modelling.Service{
		Catalog: h.Catalog, Databases: h.Databases, Directory: h.Identity, Now: h.Now,
		CheckScript: h.Scripts.Check, WarmScripts: h.Scripts.Warm,
	}
	h.offer(gate.ModelOperations(h.Modelling))
	return nil
}
