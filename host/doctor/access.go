package doctor

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"

	"cellarer/host"
	"cellarer/host/certificate"
	"cellarer/host/identity"
	"cellarer/host/server"
	"cellarer/host/store"
)

// renewWithin is how near its end a certificate gets a warning.
const renewWithin = 14 * 24 * time.Hour

func (r *Report) examineAddress(ctx context.Context, h *host.Host, setup Setup) {
	public := setup.HTTP.PublicURL
	if _, _, err := net.SplitHostPort(setup.Listen); err != nil {
		r.AddError(Fault, "address", err, "write it like --listen "+server.DefaultListen)
		return
	}
	if _, err := h.HTTP(setup.HTTP); err != nil {
		r.AddError(Fault, "address", err, "mend --public-url or --allow-origin")
		return
	}
	config, err := certificate.Config(certificate.Options{Settings: setup.TLS, PublicURL: public, Vault: h.Vault, Logger: h.Logger, Now: h.Now})
	if err != nil {
		r.AddError(Fault, "certificate", err, "")
	} else if setup.TLS.CertFile != "" {
		pair, _ := config.GetCertificate(&tls.ClientHelloInfo{}) // it has just been read
		r.examineCertificate(pair.Leaf, public, h.Now())
	}
	visit := server.VisitAt(public)
	if public == "" {
		visit = server.VisitAt("http://" + setup.Listen)
	}
	if err := visit.OAuthOff(); err != nil {
		r.AddError(Warning, "address", err, "")
	}
	if public == "" {
		r.ok("address", "%s, with no public URL", setup.Listen)
	} else if err := askReadiness(ctx, visit.URL); err != nil {
		r.AddError(Warning, "address", err, "start the server; if it runs, check the DNS and the proxy of --public-url")
	} else {
		r.ok("address", "%s is ready", visit.URL)
	}
}

func (r *Report) examineCertificate(leaf *x509.Certificate, publicURL string, now time.Time) {
	public, _ := url.Parse(publicURL) // certificate.Config has checked it
	end := leaf.NotAfter.Format(time.DateOnly)
	switch err := leaf.VerifyHostname(public.Hostname()); {
	case err != nil:
		r.AddError(Fault, "certificate", err, "get one for the name in --public-url")
	case now.After(leaf.NotAfter):
		r.add(Fault, "certificate", "it expired on "+end, "renew it; a running server takes up the new files")
	case leaf.NotAfter.Sub(now) < renewWithin:
		r.add(Warning, "certificate", "it expires on "+end, "renew it; a running server takes up the new files")
	default:
		r.ok("certificate", "for %s, until %s", public.Hostname(), end)
	}
}

func askReadiness(ctx context.Context, address string) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address+"/readyz", nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answers %s", request.URL, response.Status)
	}
	return nil
}

func (r *Report) examineSignIn(ctx context.Context, h *host.Host) {
	if account, err := h.Identity.Account(ctx, identity.Administrator); err != nil {
		r.AddError(Fault, "sign-in", err, "restore a backup")
	} else if !account.HasPassword {
		r.add(Warning, "sign-in", "Administrator has no password, so each start prints a link for choosing one", "open that link, or one from `cellarer user link Administrator`")
	} else {
		r.ok("sign-in", "Administrator has a password")
	}
	provider := h.SignIn.Provider
	for _, issuer := range slices.Concat([]string{provider.Issuer}, h.SignIn.JWT.Issuers) {
		if issuer != "" {
			r.examineIssuer(ctx, issuer)
		}
	}
	for _, name := range provider.Join {
		if _, err := store.FindDatabase(ctx, h.Catalog.DB, name); err != nil {
			r.AddError(Warning, "sign-in", fmt.Errorf("--oidc-join: %w", err), "")
		}
	}
}

func (r *Report) examineIssuer(ctx context.Context, issuer string) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if _, err := oidc.NewProvider(ctx, issuer); err != nil {
		r.add(Fault, "sign-in", fmt.Sprintf("cannot read the metadata of %s: %.200s", issuer, err), "give the issuer exactly as its /.well-known/openid-configuration does, and let this machine reach it")
	} else {
		r.ok("sign-in", "the issuer %s answers", issuer)
	}
}
