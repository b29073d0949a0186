package stage

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"cellarer/host/outbound"
	"cellarer/sdk/plugintest/scene"
)

// servicesAddress is what every name resolves to.
var servicesAddress = netip.MustParsePrefix("127.0.0.1/32")

// services stands in for the whole web. Requests still pass all of the host's
// checks, but every connection ends here.
type services struct {
	answers       []scene.Service
	urls          []*url.URL
	plain, secure *httptest.Server

	mu       sync.Mutex
	requests []scene.Request
}

func startServices(answers []scene.Service) (*services, error) {
	s := &services{answers: answers}
	for _, answer := range answers {
		address, err := url.Parse(answer.URL)
		if err != nil || address.Host == "" || answer.Status != 0 && http.StatusText(answer.Status) == "" {
			return nil, fmt.Errorf("the service %q needs a whole URL and a known status", answer.URL)
		}
		s.urls = append(s.urls, address)
	}
	s.plain, s.secure = httptest.NewServer(s), httptest.NewTLSServer(s)
	return s, nil
}

func (s *services) close() {
	s.plain.Close()
	s.secure.Close()
}

func (s *services) network() outbound.Network {
	roots, certificate := x509.NewCertPool(), s.secure.Certificate()
	roots.AddCert(certificate)
	return outbound.Network{
		TLS:     &tls.Config{RootCAs: roots, ServerName: certificate.DNSNames[0], MinVersion: tls.VersionTLS12},
		Resolve: func(context.Context, string) ([]netip.Addr, error) { return []netip.Addr{servicesAddress.Addr()}, nil },
		Dial: func(ctx context.Context, address netip.AddrPort) (net.Conn, error) {
			server, port := s.plain, strconv.Itoa(int(address.Port()))
			if port == "443" || slices.ContainsFunc(s.urls, func(u *url.URL) bool { return u.Scheme == "https" && u.Port() == port }) {
				server = s.secure
			}
			return new(net.Dialer).DialContext(ctx, "tcp", server.Listener.Addr().String())
		},
	}
}

func (s *services) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	address := *r.URL
	if address.Scheme, address.Host = "http", r.Host; r.TLS != nil {
		address.Scheme = "https"
	}
	body, _ := io.ReadAll(r.Body) // what is missing shows in the outcome
	s.mu.Lock()
	s.requests = append(s.requests, scene.Request{Method: r.Method, URL: address.String(), Body: string(body)})
	s.mu.Unlock()
	for i, answer := range s.answers {
		if strings.EqualFold(cmp.Or(answer.Method, http.MethodGet), r.Method) && sameAddress(s.urls[i], &address) && hasHeaders(r, answer.Headers) {
			if answer.JSON != nil {
				w.Header().Set("Content-Type", "application/json")
			}
			w.WriteHeader(cmp.Or(answer.Status, http.StatusOK))
			fmt.Fprint(w, cmp.Or(string(answer.JSON), answer.Body))
			return
		}
	}
	http.Error(w, "no service of the scene matches this request", http.StatusNotImplemented)
}

func sameAddress(want, got *url.URL) bool {
	for name, values := range want.Query() {
		if !slices.Equal(got.Query()[name], values) {
			return false
		}
	}
	return want.Scheme == got.Scheme && strings.EqualFold(want.Host, got.Host) && cmp.Or(want.Path, "/") == got.Path
}

func hasHeaders(r *http.Request, headers map[string]string) bool {
	for name, value := range headers {
		if r.Header.Get(name) != value {
			return false
		}
	}
	return true
}

// received returns the requests since it was last asked.
func (s *services) received() []scene.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}
