package outbound

import (
	"fmt"
	"net/http"
	"net/netip"
	"time"
)

// PublicClient is for addresses that a stranger chose. It reaches only the open
// internet, whatever the Administrator allows plugins, and follows no redirect.
func (n Network) PublicClient(timeout time.Duration) *http.Client {
	transport := n.transport(func(host string, addr netip.Addr) error {
		if !public(addr) {
			return fmt.Errorf("%s has a private, loopback or reserved address", host)
		}
		return nil
	})
	transport.DisableKeepAlives = true
	return &http.Client{
		Transport:     transport,
		Timeout:       timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}
