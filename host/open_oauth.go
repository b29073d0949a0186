package host

import (
	"context"

	"cellarer/host/identity"
)

// oauthParts let people and their apps in.
type oauthParts struct {
	Admission *identity.Admission
}

func (h *Host) openOAuth(context.Context) error {
	h.Admission = identity.NewAdmission(h.Identity, h.Audit, *h.Limits)
	return nil
}
