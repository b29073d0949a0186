package outbound

import (
	"bytes"
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"cellarer/sdk/abi"
)

var (
	methods = []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}

	// hostHeaders frame or route a message, which is the host's business.
	hostHeaders = []string{"Host", "Connection", "Content-Length", "Transfer-Encoding", "Te", "Trailer", "Upgrade", "Accept-Encoding"}
	// slicingHeaders could fetch an echoed secret in a form or in pieces that are not recognized.
	slicingHeaders = []string{"Range", "Request-Range", "Accept-Charset"}
)

// Method returns the request's method as it will be sent.
func Method(in abi.HTTPRequest) string { return cmp.Or(strings.ToUpper(in.Method), http.MethodGet) }

func newRequest(ctx context.Context, in abi.HTTPRequest, hasSecrets bool) (*http.Request, error) {
	body := append([]byte(in.Body), in.Data...)
	switch {
	case !slices.Contains(methods, Method(in)):
		return nil, abi.Errorf(abi.CodeInvalid, "no method `%.20s`", in.Method).WithHint("use one of %s", strings.Join(methods, ", "))
	case in.Body != "" && len(in.Data) > 0:
		return nil, abi.Errorf(abi.CodeInvalid, "the request has both `body` and `body_base64`")
	case len(body) > MaxRequestSize:
		return nil, abi.Errorf(abi.CodeLimit, "the request's body is larger than %d bytes", MaxRequestSize)
	case headSize(in) > maxHeaderSize:
		return nil, abi.Errorf(abi.CodeLimit, "the request's URL and headers are larger than %d bytes", maxHeaderSize)
	}
	request, err := http.NewRequestWithContext(ctx, Method(in), in.URL, bytes.NewReader(body))
	if err != nil || request.URL.Hostname() == "" || request.URL.Scheme != "https" && request.URL.Scheme != "http" {
		return nil, abi.Errorf(abi.CodeInvalid, "`%.200s` is not an http or https URL", in.URL)
	}
	query := url.Values{}
	for name, value := range in.Query {
		query.Set(name, value)
	}
	addQuery(request.URL, query)
	request.Header.Set("User-Agent", "cellarer")
	for name, value := range in.Headers {
		if hasSecrets && slices.Contains(slicingHeaders, http.CanonicalHeaderKey(name)) {
			return nil, abi.Errorf(abi.CodeForbidden, "a plugin that has secrets may not send the header `%s`", name)
		}
		if err := setHeader(request, name, value); err != nil {
			return nil, err
		}
	}
	return request, nil
}

func headSize(in abi.HTTPRequest) int {
	size := len(in.URL)
	for _, pairs := range []map[string]string{in.Query, in.Headers} {
		for name, value := range pairs {
			size += len(name) + len(value)
		}
	}
	for _, use := range in.Secrets {
		size += len(use.Header) + len(use.Prefix) + len(use.Query) + len(use.BasicUser) + MaxSecretSize
	}
	return size
}

// addQuery leaves the URL's own query as it was written, which a signed URL needs.
func addQuery(target *url.URL, query url.Values) {
	if target.RawQuery != "" && len(query) > 0 {
		target.RawQuery += "&"
	}
	target.RawQuery += query.Encode()
}

func setHeader(request *http.Request, name, value string) error {
	switch {
	case !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value):
		return abi.Errorf(abi.CodeInvalid, "the header `%.100s` has a character that HTTP does not allow", name)
	case slices.Contains(hostHeaders, http.CanonicalHeaderKey(name)):
		return abi.Errorf(abi.CodeInvalid, "the header `%s` is set by the host", name).WithHint("leave it out")
	}
	request.Header.Set(name, value)
	return nil
}
