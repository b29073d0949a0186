package host

import "context"

type scriptParts struct{}

func (h *Host) openScripts(context.Context) error { return nil }
