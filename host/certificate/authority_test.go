package certificate_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"math/big"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/crypto/acme"
)

const name = "mcp.cellarer.test"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// authority issues certificates for name, and numbers them from 1.
type authority struct {
	key    *ecdsa.PrivateKey
	root   *x509.Certificate
	issued atomic.Int64
}

func newKey() *ecdsa.PrivateKey { return must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)) }

func newAuthority() *authority {
	key, root := newKey(), &x509.Certificate{IsCA: true, BasicConstraintsValid: true, NotAfter: time.Now().AddDate(1, 0, 0)}
	return &authority{key: key, root: must(x509.ParseCertificate(must(x509.CreateCertificate(rand.Reader, root, root, key.Public(), key))))}
}

func (a *authority) issue(publicKey any) []byte {
	leaf := &x509.Certificate{
		SerialNumber: big.NewInt(a.issued.Add(1)), DNSNames: []string{name}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(0, 3, 0),
	}
	leaf.Subject.CommonName = name
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, leaf, a.root, publicKey, a.key))})
}

// serveACME speaks as much of RFC 8555 as one order needs, and returns its
// directory's URL. It looks for the proof at an address on loopback.
func (a *authority) serveACME(t *testing.T, proofAt *string) string {
	t.Helper()
	var (
		proven atomic.Bool
		chain  atomic.Pointer[[]byte]
	)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		base, authorization, order := "http://"+r.Host, "pending", "pending"
		if proven.Load() {
			authorization, order = "valid", "ready"
		}
		w.Header().Set("Replay-Nonce", rand.Text())
		w.Header().Set("Location", base+"/order")
		switch r.URL.Path {
		case "/":
			fmt.Fprintf(w, `{"newNonce":"%s/nonce","newAccount":"%[1]s/account","newOrder":"%[1]s/new"}`, base)
		case "/account":
			w.WriteHeader(http.StatusCreated)
			fmt.Fprint(w, `{"status":"valid"}`)
		case "/new":
			w.WriteHeader(http.StatusCreated)
			fallthrough
		case "/order":
			fmt.Fprintf(w, `{"status":%q,"authorizations":["%s/authorization"],"finalize":"%[2]s/finalize"}`, order, base)
		case "/authorization":
			fmt.Fprintf(w, `{"status":%q,"identifier":{"type":"dns","value":%q},"challenges":[{"type":"tls-alpn-01","url":"%s/challenge","token":"t"}]}`, authorization, name, base)
		case "/challenge":
			if proven.Store(showsProof(*proofAt)); !proven.Load() {
				w.WriteHeader(http.StatusForbidden)
			}
			fmt.Fprint(w, `{}`)
		case "/finalize":
			var envelope struct{ Payload string }
			var payload struct{ CSR string }
			must(0, json.NewDecoder(r.Body).Decode(&envelope))
			must(0, json.Unmarshal(must(base64.RawURLEncoding.DecodeString(envelope.Payload)), &payload))
			chain.Store(new(a.issue(must(x509.ParseCertificateRequest(must(base64.RawURLEncoding.DecodeString(payload.CSR)))).PublicKey)))
			fmt.Fprintf(w, `{"status":"valid","certificate":"%s/certificate"}`, base)
		case "/certificate":
			must(w.Write(*chain.Load()))
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func showsProof(address string) bool {
	// A proof is signed by itself.
	conn, err := tls.Dial("tcp", address, &tls.Config{ServerName: name, NextProtos: []string{acme.ALPNProto}, InsecureSkipVerify: true})
	if err != nil {
		return false
	}
	defer conn.Close()
	var extensions []string
	for _, extension := range conn.ConnectionState().PeerCertificates[0].Extensions {
		extensions = append(extensions, extension.Id.String())
	}
	const acmeIdentifier = "1.3.6.1.5.5.7.1.31"
	return slices.Contains(extensions, acmeIdentifier)
}
