package host

import "context"

type modellingParts struct{}

func (h *Host) openModelling(context.Context) error { return nil }
