package host

import (
	"context"

	"cellarer/host/identity"
	"cellarer/host/oauth"
)

// oauthParts let people and their apps in.
type oauthParts struct {
	Admission *identity.Admission
	OAuth     *oauth.Server
}

func (h *Host) openOAuth(ctx context.Context) (err error) {
	h.Admission = identity.NewAdmission(h.Identity, h.Audit, *h.Limits)
	h.OAuth, err = oauth.Open(ctx, oauth.Options{
		Settings: h.SignIn, Catalog: h.Catalog, Directory: h.Identity, Audit: h.Audit, Network: h.Network, Logger: h.Logger, Now: h.Now,
	})
	return err
}
