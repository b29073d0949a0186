package server

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"time"

	"github.com/uptrace/bun"

	"cellarer/host/store"
)

// sealLifetime is how long a person has to answer a plugin's question.
const sealLifetime = time.Hour

// sealer lets a client carry a plugin's state between the rounds of a call, to
// any node, without being able to change it or to use it for another call.
type sealer struct {
	key []byte
	now func() time.Time
}

type sealKeyRow struct {
	bun.BaseModel `bun:"table:seal_key"`

	Secret string `bun:",notnull"`
}

func createSealKey(ctx context.Context, tx bun.Tx) error {
	_, err := tx.NewInsert().Model(&sealKeyRow{Secret: rand.Text() + rand.Text()}).Exec(ctx)
	return err
}

func openSealer(ctx context.Context, catalog *store.Catalog, now func() time.Time) (*sealer, error) {
	var row sealKeyRow
	if err := catalog.DB.NewSelect().Model(&row).Scan(ctx); err != nil {
		return nil, err
	}
	return &sealer{key: []byte(row.Secret), now: now}, nil
}

// seal returns a signature, the expiry and the state. The signature also covers purpose.
func (s *sealer) seal(state string, purpose ...string) string {
	body := binary.BigEndian.AppendUint64(nil, uint64(s.now().Add(sealLifetime).Unix())) //nolint:gosec // after 1970
	body = append(body, state...)
	return base64.RawURLEncoding.EncodeToString(append(s.sign(body, purpose), body...))
}

func (s *sealer) open(sealed string, purpose ...string) (state string, ok bool) {
	raw, err := base64.RawURLEncoding.DecodeString(sealed)
	if err != nil || len(raw) < sha256.Size+8 {
		return "", false
	}
	signature, body := raw[:sha256.Size], raw[sha256.Size:]
	expiry := int64(binary.BigEndian.Uint64(body)) //nolint:gosec // the signature vouches for it
	if !hmac.Equal(signature, s.sign(body, purpose)) || s.now().Unix() >= expiry {
		return "", false
	}
	return string(body[8:]), true
}

func (s *sealer) sign(body []byte, purpose []string) []byte {
	mac := hmac.New(sha256.New, s.key)
	for _, part := range purpose {
		digest := sha256.Sum256([]byte(part)) // of one length, so that parts cannot run together
		mac.Write(digest[:])
	}
	mac.Write(body)
	return mac.Sum(nil)
}
