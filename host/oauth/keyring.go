package oauth

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"
)

const (
	// keyLifetime is how long a key is believed after its issuer last listed it.
	keyLifetime = time.Hour
	// keyPause is the least time between two requests for an issuer's keys, so
	// that made-up tokens cannot turn the server against it.
	keyPause      = 30 * time.Second
	maxKeySetSize = 1 << 20
)

// keyring holds one issuer's public keys. That of go-oidc never forgets a key,
// and asks the issuer again for every token that it cannot verify.
type keyring struct {
	issuer string
	logger *slog.Logger
	known  atomic.Pointer[keySet]

	fetching sync.Mutex
	triedAt  time.Time
}

type keySet struct {
	keys []jose.JSONWebKey
	// pairwise says that the issuer offers only subjects that differ by audience.
	pairwise bool
	at       time.Time
}

func (s *keySet) fresh(now time.Time) bool { return s != nil && now.Sub(s.at) < keyLifetime }

// with returns all the keys for a token that names none.
func (s *keySet) with(id string) (keys []jose.JSONWebKey) {
	for _, key := range s.keys {
		if id == "" || key.KeyID == id {
			keys = append(keys, key)
		}
	}
	return keys
}

func (k *keyring) find(ctx context.Context, id string, now time.Time) ([]jose.JSONWebKey, error) {
	if known := k.known.Load(); known.fresh(now) {
		if keys := known.with(id); keys != nil {
			return keys, nil
		}
	}
	k.fetching.Lock()
	defer k.fetching.Unlock()
	if now.Sub(k.triedAt) >= keyPause {
		k.triedAt = now
		// A caller who hangs up must not use up the turn of all the others.
		if set, err := k.fetch(context.WithoutCancel(ctx), now); err != nil {
			k.logger.Error("cannot read a trusted issuer's keys", "issuer", k.issuer, "error", err)
		} else {
			k.known.Store(set)
		}
	}
	if known := k.known.Load(); known.fresh(now) {
		return known.with(id), nil
	}
	return nil, unreachable(k.issuer)
}

func (k *keyring) fetch(ctx context.Context, now time.Time) (*keySet, error) {
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, trustedClient), k.issuer)
	if err != nil {
		return nil, err
	}
	var metadata struct {
		JWKSURL      string   `json:"jwks_uri"`
		SubjectTypes []string `json:"subject_types_supported"`
	}
	if err := provider.Claims(&metadata); err != nil {
		return nil, err
	}
	response, err := getJSON(ctx, trustedClient, metadata.JWKSURL)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var set struct {
		Keys []json.RawMessage `json:"keys"`
	}
	if err := json.NewDecoder(io.LimitReader(response.Body, maxKeySetSize)).Decode(&set); err != nil {
		return nil, err
	}
	found := &keySet{pairwise: slices.Equal(metadata.SubjectTypes, []string{"pairwise"}), at: now}
	for _, text := range set.Keys {
		// A key of a kind that is unknown here does not spoil the others.
		if key := (jose.JSONWebKey{}); key.UnmarshalJSON(text) == nil && key.IsPublic() && key.Use != "enc" {
			found.keys = append(found.keys, key)
		}
	}
	return found, nil
}
