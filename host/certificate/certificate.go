package certificate

import (
	"crypto/tls"
	"log/slog"
	"net/url"
	"time"

	"cellarer/host/vault"
	"cellarer/sdk/abi"
)

// Settings say where the certificate comes from. With none, the server speaks plain HTTP.
type Settings struct {
	// CertFile holds the chain and KeyFile its key, as PEM.
	CertFile, KeyFile string
	// ACME asks the authority at Directory, which may write to Email.
	ACME             bool
	Directory, Email string
}

// Options are the settings, and the parts that they need.
type Options struct {
	Settings

	// PublicURL has the name that the certificate is for.
	PublicURL string
	Vault     *vault.Vault
	Logger    *slog.Logger
	Now       func() time.Time
}

// Config returns what to listen with, or nil for plain HTTP. It reads the files,
// but asks an authority only when the first client comes.
func Config(opts Options) (*tls.Config, error) {
	fromFiles := opts.CertFile != "" || opts.KeyFile != ""
	public, err := url.Parse(opts.PublicURL)
	switch {
	case !fromFiles && !opts.ACME:
		return nil, nil
	case fromFiles && opts.ACME:
		return nil, abi.Errorf(abi.CodeInvalid, "the certificate cannot come both from files and by ACME").WithHint("give either --tls-cert and --tls-key, or --acme")
	case err != nil || public.Scheme != "https":
		return nil, abi.Errorf(abi.CodeInvalid, "TLS needs the server's public address").WithHint("give it as in --public-url https://mcp.example.com")
	case opts.ACME:
		return byACME(opts, public.Hostname())
	case opts.CertFile == "" || opts.KeyFile == "":
		return nil, abi.Errorf(abi.CodeInvalid, "a certificate needs its key").WithHint("give both --tls-cert and --tls-key")
	}
	pair := &files{opts: opts}
	if err := pair.read(); err != nil {
		return nil, abi.Errorf(abi.CodeInvalid, "cannot use the certificate: %v", err).WithHint("--tls-cert takes a chain and --tls-key its key, both as PEM")
	}
	return &tls.Config{GetCertificate: pair.get, NextProtos: []string{"h2", "http/1.1"}, MinVersion: tls.VersionTLS12}, nil
}
