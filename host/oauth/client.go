package oauth

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"database/sql"
	"encoding/base64"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/uptrace/bun"

	"cellarer/host/identity"
)

const (
	authNone        = "none"
	maxRedirectURIs = 10
)

// Client is an app that asks to be let in.
type Client struct {
	ID string
	// Name is what the app calls itself. Nobody has checked it.
	Name string
	// Publisher is the host that serves the app's metadata document, and so the
	// one thing that is known of it. It is empty for an app that registered.
	Publisher    string
	RedirectURIs []string
}

// clientMetadata is what matters here of what a client says about itself (RFC 7591).
type clientMetadata struct {
	ID           string   `json:"client_id"`
	Name         string   `json:"client_name"`
	RedirectURIs []string `json:"redirect_uris"`
	AuthMethod   string   `json:"token_endpoint_auth_method"`
}

// check also tidies the name, and gives a nameless client one.
func (m *clientMetadata) check() *Error {
	if len(m.RedirectURIs) == 0 || len(m.RedirectURIs) > maxRedirectURIs {
		return Errorf(InvalidRedirectURI, "redirect_uris must hold 1 to %d addresses", maxRedirectURIs)
	}
	for _, uri := range m.RedirectURIs {
		if err := checkRedirect(uri); err != nil {
			return err
		}
	}
	m.Name = cmp.Or(strings.TrimSpace(identity.ClientName(m.Name)), DestinationOf(m.RedirectURIs[0]).Name)
	return nil
}

type clientRow struct {
	bun.BaseModel `bun:"table:oauth_clients"`

	Serial       int64    `bun:",pk,autoincrement"`
	ID           string   `bun:",notnull,unique"`
	Name         string   `bun:",notnull"`
	RedirectURIs []string `bun:"redirect_uris,type:text"`
	// SecretHash is empty for a client that has no secret.
	SecretHash string `bun:",notnull"`
	// Consented says that a member has let the client in, so it is no stranger's.
	Consented bool  `bun:",notnull"`
	ExpiresAt int64 `bun:",notnull"` // Unix seconds
}

var (
	registeredID = regexp.MustCompile(`^[a-z2-7]{1,64}$`)

	errUnknownClient = Errorf(InvalidClient, "the app is not registered here, or its registration has expired; remove the server from the app and add it again")
)

func isDocument(clientID string) bool { return strings.HasPrefix(clientID, "https://") }

func (s *Server) findClient(ctx context.Context, id string) (Client, error) {
	if isDocument(id) {
		return s.documentedClient(ctx, id)
	}
	row, err := s.registeredClient(ctx, id)
	return Client{ID: row.ID, Name: row.Name, RedirectURIs: row.RedirectURIs}, err
}

func (s *Server) registeredClient(ctx context.Context, id string) (row clientRow, err error) {
	if !registeredID.MatchString(id) {
		return row, errUnknownClient
	}
	err = s.opts.Catalog.DB.NewSelect().Model(&row).Where("id = ? AND expires_at > ?", id, s.opts.Now().Unix()).Scan(ctx)
	if errors.Is(err, sql.ErrNoRows) {
		err = errUnknownClient
	}
	return row, err
}

// authenticate returns the ID of the client that posted a form. One that has a
// secret may send it either way, whichever it registered.
func (s *Server) authenticate(r *http.Request, form url.Values) (string, error) {
	id, secret := form.Get("client_id"), form.Get("client_secret")
	if user, password, ok := r.BasicAuth(); ok {
		id, _ = url.QueryUnescape(user) // what is malformed is nobody's
		secret, _ = url.QueryUnescape(password)
	}
	if _, ok := parseURL(id); ok && isDocument(id) {
		return id, nil
	}
	row, err := s.registeredClient(r.Context(), id)
	if err == nil && row.SecretHash != "" && !sameDigest(secret, row.SecretHash) {
		err = Errorf(InvalidClient, "the client secret is missing or wrong")
	}
	return id, err
}

// digest is PKCE's S256, which also serves for clients' random secrets.
func digest(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}

func sameDigest(secret, want string) bool {
	return subtle.ConstantTimeCompare([]byte(digest(secret)), []byte(want)) == 1
}
