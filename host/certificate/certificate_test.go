package certificate_test

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"cellarer/host"
	"cellarer/host/certificate"
	"cellarer/host/hosttest"
	"cellarer/host/server"
	"cellarer/host/store/storetest"
)

// serve returns the address at which a node answers under TLS.
func serve(t *testing.T, h *hosttest.Host, settings certificate.Settings, now func() time.Time) string {
	t.Helper()
	config := must(certificate.Config(certificate.Options{Settings: settings, PublicURL: "https://" + name, Vault: h.Vault, Logger: h.Logger, Now: now}))
	web, listener := must(h.HTTP(server.HTTPOptions{})), must(tls.Listen("tcp", "127.0.0.1:0", config))
	stopped := make(chan error, 1)
	go func() { stopped <- web.Serve(t.Context(), listener) }()
	t.Cleanup(func() { h.Check(<-stopped) })
	return listener.Addr().String()
}

// serialAt returns the number of the certificate that a new client is shown, over HTTP/2.
func (a *authority) serialAt(t *testing.T, address, serverName string) int64 {
	t.Helper()
	roots := x509.NewCertPool()
	roots.AddCert(a.root)
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, ServerName: serverName}, ForceAttemptHTTP2: true, DisableKeepAlives: true}
	response, err := transport.RoundTrip(must(http.NewRequestWithContext(t.Context(), http.MethodGet, "https://"+address+"/healthz", nil)))
	if err != nil {
		t.Log(err)
		return 0
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK || response.ProtoMajor != 2 {
		t.Errorf("got %s over %s", response.Status, response.Proto)
	}
	return response.TLS.PeerCertificates[0].SerialNumber.Int64()
}

func TestRenewedFilesAreTakenUp(t *testing.T) {
	h, ca, folder := hosttest.New(t), newAuthority(), t.TempDir()
	settings := certificate.Settings{CertFile: filepath.Join(folder, "cert.pem"), KeyFile: filepath.Join(folder, "key.pem")}
	key := newKey()
	writeChain := func() { h.Check(os.WriteFile(settings.CertFile, ca.issue(key.Public()), 0o600)) }
	writeKey := func() {
		h.Check(os.WriteFile(settings.KeyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))}), 0o600))
	}
	writeChain()
	writeKey()
	var minutes atomic.Int64
	address := serve(t, h, settings, func() time.Time { return time.Unix(60*minutes.Load(), 0) })
	key = newKey()
	for i, step := range []struct {
		do   func()
		want int64
	}{{func() {}, 1}, {writeChain, 1}, {writeKey, 2}} {
		step.do()
		minutes.Add(1)
		if got := ca.serialAt(t, address, name); got != step.want {
			t.Errorf("after step %d: certificate %d, want %d", i, got, step.want)
		}
	}
}

func TestNodesShareOneCertificateByACME(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		opts := host.Options{Home: t.TempDir()}
		if location := engine.New(t); strings.HasPrefix(location, "postgres") {
			opts.CatalogURL = location
		}
		ca, h := newAuthority(), hosttest.Start(t, opts, server.HTTPOptions{})
		var second string // the authority reaches the node that did not ask
		settings := certificate.Settings{ACME: true, Directory: ca.serveACME(t, &second)}
		first := serve(t, h, settings, time.Now)
		second = serve(t, hosttest.Start(t, opts, server.HTTPOptions{}), settings, time.Now)
		got := [...]int64{ca.serialAt(t, first, "other.cellarer.test"), ca.serialAt(t, first, name), ca.serialAt(t, second, name), ca.issued.Load()}
		if got != [...]int64{0, 1, 1, 1} {
			t.Errorf("another name, the first node, the second, and the number issued: %v", got)
		}
		var kept [][]byte
		h.Check(h.Catalog.DB.NewRaw("SELECT sealed FROM sealed_values").Scan(t.Context(), &kept))
		if len(kept) < 2 || bytes.Contains(bytes.Join(kept, nil), []byte("PRIVATE KEY")) {
			t.Errorf("the catalog holds %q", kept)
		}
	})
}

func TestWrongSettingsAreRefused(t *testing.T) {
	for want, opts := range map[string]certificate.Options{
		"both from files and by ACME":       {Settings: certificate.Settings{ACME: true, CertFile: "a"}},
		"needs the server's public address": {Settings: certificate.Settings{ACME: true}, PublicURL: "http://" + name},
		"no certificate for `127.0.0.1`":    {Settings: certificate.Settings{ACME: true}, PublicURL: "https://127.0.0.1"},
		"needs its key":                     {Settings: certificate.Settings{CertFile: "a"}, PublicURL: "https://" + name},
		"cannot use the certificate":        {Settings: certificate.Settings{CertFile: "a", KeyFile: "b"}, PublicURL: "https://" + name, Now: time.Now},
	} {
		if _, err := certificate.Config(opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
