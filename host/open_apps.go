package host

import "context"

type appParts struct{}

func (h *Host) openApps(context.Context) error { return nil }
