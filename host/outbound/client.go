package outbound

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"cellarer/host/identity"
	"cellarer/sdk/abi"
)

// The limits of one request.
const (
	MaxRequestSize  = 1 << 20
	MaxResponseSize = 4 << 20
	MaxRedirects    = 5
	Timeout         = 20 * time.Second

	maxHeaderSize = 64 << 10
)

// Permit is what one request may do.
type Permit struct {
	Plugin string
	Hosts  Hosts
	// Allowed are the addresses that may be reached although they are not public.
	Allowed identity.Networks
	// Secrets are all that the plugin has. Those that the request does not use
	// are blanked too, since a service may have kept one from an earlier request.
	Secrets []Secret
}

// Client makes requests. It is safe for concurrent use.
type Client struct {
	network Network

	mu     sync.Mutex
	routes *routes
}

// NewClient returns a client that goes out by the network.
func NewClient(network Network) *Client {
	return &Client{network: network, routes: newRoutes(network, nil)}
}

// Close ends the idle connections.
func (c *Client) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.routes.close()
}

func (c *Client) routesFor(allowed identity.Networks) *routes {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !slices.Equal(allowed, c.routes.allowed) {
		c.routes.close()
		c.routes = newRoutes(c.network, allowed)
	}
	return c.routes
}

// Do makes the request. Every failure is an *abi.Error; a status is no failure.
func (c *Client) Do(ctx context.Context, permit Permit, in abi.HTTPRequest) (abi.HTTPResponse, error) {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	request, err := newRequest(ctx, in, len(permit.Secrets) > 0)
	if err != nil {
		return abi.HTTPResponse{}, err
	}
	client := http.Client{
		Transport:     &hop{routes: c.routesFor(permit.Allowed), permit: permit, uses: in.Secrets},
		CheckRedirect: limitRedirects,
	}
	secrets := newBlanker(permit.Secrets)
	response, err := client.Do(request)
	if err != nil {
		return abi.HTTPResponse{}, explain(request.URL, err, secrets)
	}
	defer response.Body.Close()
	body, err := readBody(response)
	if err != nil {
		return abi.HTTPResponse{}, explain(request.URL, err, secrets)
	}
	return present(response, secrets.blank(body), secrets), nil
}

func limitRedirects(_ *http.Request, via []*http.Request) error {
	if len(via) > MaxRedirects {
		return abi.Errorf(abi.CodeLimit, "the request was redirected more than %d times", MaxRedirects)
	}
	return nil
}

func readBody(response *http.Response) ([]byte, error) {
	// The transport has taken off gzip and its header. No secret could be found under another coding.
	for _, coding := range response.Header.Values("Content-Encoding") {
		if !strings.EqualFold(coding, "identity") && response.Request.Method != http.MethodHead {
			return nil, errors.New("the response has a content coding that was not asked for")
		}
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, MaxResponseSize+1))
	if len(body) > MaxResponseSize {
		return nil, abi.Errorf(abi.CodeLimit, "the response is larger than %d bytes", MaxResponseSize).WithHint("ask the service for less at a time")
	}
	return body, err
}

func present(response *http.Response, body []byte, secrets blanker) abi.HTTPResponse {
	out := abi.HTTPResponse{Status: response.StatusCode, Headers: make(map[string]string, len(response.Header))}
	for name, values := range response.Header {
		out.Headers[strings.ToLower(secrets.blankText(name))] = secrets.blankText(strings.Join(values, ", "))
	}
	if utf8.Valid(body) {
		out.Body = string(body)
	} else {
		out.Data = body
	}
	return out
}

// explain blanks even errors, which quote what the other side sent.
func explain(target *url.URL, err error, secrets blanker) *abi.Error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	failure, ok := errors.AsType[*abi.Error](err)
	switch {
	case ok:
	case errors.Is(err, context.DeadlineExceeded):
		failure = abi.Errorf(abi.CodeTimeout, "`%s` did not answer in time", target.Host)
	default:
		failure = abi.Errorf(abi.CodeUnavailable, "the request to `%s` failed: %v", target.Host, err)
	}
	return &abi.Error{Code: failure.Code, Message: secrets.blankText(failure.Message), Hint: failure.Hint}
}

// hop checks and sends the first request and each redirect.
type hop struct {
	routes *routes
	permit Permit
	uses   []abi.SecretUse
}

func (h *hop) RoundTrip(request *http.Request) (*http.Response, error) {
	if !h.permit.Hosts.Admit(request.URL) {
		return nil, abi.Errorf(abi.CodeForbidden, "the plugin may not reach `%s`", request.URL.Host).
			WithHint("its capability `http` names only: %s", strings.Join(h.permit.Hosts, ", "))
	}
	// Secrets go into a copy, so that the client never carries them over to a redirect.
	request = request.Clone(request.Context())
	request.Header.Del("Referer")
	carries, err := h.addSecrets(request)
	if err != nil {
		return nil, err
	}
	if carries && request.URL.Scheme != "https" {
		return h.routes.inside.RoundTrip(request)
	}
	return h.routes.open.RoundTrip(request)
}
