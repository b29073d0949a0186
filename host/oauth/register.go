package oauth

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/uptrace/bun"

	"cellarer/host/identity"
)

// Anyone may register, so what strangers leave is bounded in pace, number and time.
var registrations = identity.Pace{Name: "register", PerMinute: 10, AtOnce: 30}

const (
	// MaxStrangers bounds the clients that nobody has let in. The oldest gives way.
	MaxStrangers = 1000
	// StrangerLifetime is how long such a client is kept.
	StrangerLifetime = 24 * time.Hour
	// clientLifetime is how long a client is kept after the last consent to it.
	clientLifetime = 365 * 24 * time.Hour

	maxBodySize = 16 << 10
)

// Registration is the answer to a client that has registered (RFC 7591).
type Registration struct {
	clientMetadata

	IssuedAt        int64    `json:"client_id_issued_at"`
	Secret          string   `json:"client_secret,omitempty"`
	SecretExpiresAt *int64   `json:"client_secret_expires_at,omitempty"`
	GrantTypes      []string `json:"grant_types"`
	ResponseTypes   []string `json:"response_types"`
}

// Register answers a POST to [RegisterPath].
func (s *Server) Register(r *http.Request, from identity.Visitor) (*Registration, error) {
	now := s.opts.Now()
	if ok, err := s.opts.Directory.TakeTurn(r.Context(), registrations, from.Address); err != nil {
		return nil, err
	} else if !ok {
		return nil, Errorf(TooManyRequests, "too many apps have registered from this address; try again in a minute")
	}
	reg := &Registration{IssuedAt: now.Unix(), GrantTypes: grantTypes, ResponseTypes: []string{"code"}}
	if err := readJSON(r.Body, &reg.clientMetadata); err != nil {
		return nil, err
	}
	if err := reg.check(); err != nil {
		return nil, err
	}
	reg.ID, reg.AuthMethod = strings.ToLower(rand.Text()), cmp.Or(reg.AuthMethod, "client_secret_basic")
	if !slices.Contains(authMethods, reg.AuthMethod) {
		return nil, Errorf(InvalidClientMetadata, "token_endpoint_auth_method must be one of %s", strings.Join(authMethods, ", "))
	}
	row := &clientRow{ID: reg.ID, Name: reg.Name, RedirectURIs: reg.RedirectURIs, ExpiresAt: now.Add(StrangerLifetime).Unix()}
	if reg.AuthMethod != authNone {
		reg.Secret, reg.SecretExpiresAt = rand.Text()+rand.Text(), new(int64(0))
		row.SecretHash = digest(reg.Secret)
	}
	return reg, s.opts.Catalog.DB.RunInTx(r.Context(), nil, func(ctx context.Context, tx bun.Tx) error {
		if _, err := tx.NewInsert().Model(row).Exec(ctx); err != nil {
			return err
		}
		_, err := tx.NewDelete().Model((*clientRow)(nil)).Where(
			"expires_at <= ? OR NOT consented AND serial <= (SELECT serial FROM oauth_clients WHERE NOT consented ORDER BY serial DESC LIMIT 1 OFFSET ?)",
			now.Unix(), MaxStrangers).Exec(ctx)
		return err
	})
}

// keepClient makes a registration outlast the connection that is being made.
func (s *Server) keepClient(ctx context.Context, id string) error {
	_, err := s.opts.Catalog.DB.NewUpdate().Model((*clientRow)(nil)).
		Set("consented = ?, expires_at = ?", true, s.opts.Now().Add(clientLifetime).Unix()).Where("id = ?", id).Exec(ctx)
	return err
}

func readBody(body io.Reader) ([]byte, bool) {
	data, err := io.ReadAll(io.LimitReader(body, maxBodySize+1))
	return data, err == nil && len(data) <= maxBodySize
}

func readJSON[T any](body io.Reader, into *T) *Error {
	if data, ok := readBody(body); !ok || json.Unmarshal(data, into) != nil {
		return Errorf(InvalidClientMetadata, "the client's metadata must be a JSON object of at most %d KiB, as in RFC 7591", maxBodySize>>10)
	}
	return nil
}
