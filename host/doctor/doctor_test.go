package doctor_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"cellarer/host"
	"cellarer/host/certificate"
	"cellarer/host/doctor"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/server"
	"cellarer/host/store/storetest"
)

func wantFinding(t *testing.T, setup doctor.Setup, want string) {
	t.Helper()
	setup.Listen = server.DefaultListen
	var lines strings.Builder
	for _, f := range doctor.Examine(t.Context(), setup) {
		fmt.Fprintf(&lines, "%s %s: %s\n", f.Status, f.Subject, f.Detail)
		if (f.Cure == "") != (f.Status == doctor.OK) {
			t.Errorf("the cure of %+v", f)
		}
	}
	if !strings.Contains(lines.String(), want) {
		t.Errorf("no %q in:\n%s", want, &lines)
	}
}

func TestADesignThatNoLongerFits(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		h, source := hosttest.New(t), engine.New(t)
		h.Attach("crm", source, true)
		_, err := h.Server.Call(t.Context(), "crm", identity.Administrator, "write_model", []byte(`{"create":[{"kind":"entity_type","set":{"name":"deal"}}]}`))
		h.Check(err)
		storetest.Exec(t, source, "DROP TABLE deal")
		wantFinding(t, doctor.Setup{Host: h.Options}, "warning database crm: the design of deal is set aside: its table is gone")
	})
}

func TestACertificateIsJudgedByItsNameAndItsEnd(t *testing.T) {
	h, file, end := hosttest.New(t), filepath.Join(t.TempDir(), "pair.pem"), time.Date(2030, 6, 1, 0, 0, 0, 0, time.UTC)
	public, private, err := ed25519.GenerateKey(nil)
	h.Check(err)
	template := &x509.Certificate{DNSNames: []string{"localhost"}, NotAfter: end}
	leaf, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	h.Check(err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	h.Check(err)
	h.Check(os.WriteFile(file, append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: leaf}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), 0o600))
	for _, c := range []struct {
		name     string
		daysLeft int
		want     string
	}{
		{"localhost", 30, "ok certificate: for localhost, until 2030-06-01"},
		{"localhost", 3, "warning certificate: it expires on 2030-06-01"},
		{"localhost", -1, "fault certificate: it expired on 2030-06-01"},
		{"127.0.0.1", 30, "fault certificate: x509: cannot validate certificate for 127.0.0.1"},
	} {
		setup := doctor.Setup{Host: h.Options, TLS: certificate.Settings{CertFile: file, KeyFile: file}}
		setup.HTTP.PublicURL = strings.Replace(h.URL, "http://127.0.0.1", "https://"+c.name, 1)
		setup.Host.Now = func() time.Time { return end.AddDate(0, 0, -c.daysLeft) }
		wantFinding(t, setup, c.want)
	}
}

func TestASQLiteFileCannotBeSharedByNodes(t *testing.T) {
	h := hosttest.Start(t, host.Options{CatalogURL: storetest.Postgres.New(t)}, server.HTTPOptions{})
	h.Create("crm")
	wantFinding(t, doctor.Setup{Host: h.Options}, "warning database crm: it is a SQLite file")
}
