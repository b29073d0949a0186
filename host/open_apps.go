package host

import (
	"context"

	"cellarer/host/apps"
	"cellarer/host/gate"
)

type appParts struct{}

func (h *Host) openApps(context.Context) error {
	h.offer(gate.AppOperations(apps.New(h.Databases, h.Now)))
	return nil
}
