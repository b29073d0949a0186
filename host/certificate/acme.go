package certificate

import (
	"cmp"
	"context"
	"crypto/tls"
	"net/netip"
	"strings"

	"golang.org/x/crypto/acme"
	"golang.org/x/crypto/acme/autocert"

	"cellarer/host/vault"
	"cellarer/sdk/abi"
)

// byACME proves the name by TLS-ALPN-01, which needs no port but the server's own.
func byACME(opts Options, name string) (*tls.Config, error) {
	if _, err := netip.ParseAddr(name); err == nil || !strings.Contains(name, ".") {
		return nil, abi.Errorf(abi.CodeInvalid, "ACME gives no certificate for `%s`", name).WithHint("--public-url must have a name that is in the DNS")
	}
	directory := cmp.Or(opts.Directory, acme.LetsEncryptURL)
	manager := &autocert.Manager{
		Prompt: autocert.AcceptTOS, HostPolicy: autocert.HostWhitelist(name), Email: opts.Email,
		Client: &acme.Client{DirectoryURL: directory}, Cache: cache{opts.Vault, "acme " + directory + " "},
	}
	config := manager.TLSConfig()
	config.MinVersion = tls.VersionTLS12
	return config, nil
}

// cache keeps the account, certificates and open challenges where every node
// finds them. Each authority has its own, so that a trial's certificate does
// not outlast the trial.
type cache struct {
	vault  *vault.Vault
	prefix string
}

func (c cache) Get(ctx context.Context, name string) ([]byte, error) {
	value, err := c.vault.Value(ctx, c.prefix+name)
	if err == nil && value == nil {
		return nil, autocert.ErrCacheMiss
	}
	return value, err
}

func (c cache) Put(ctx context.Context, name string, value []byte) error {
	return c.vault.Keep(ctx, c.prefix+name, value)
}

func (c cache) Delete(ctx context.Context, name string) error {
	return c.vault.Drop(ctx, c.prefix+name)
}
