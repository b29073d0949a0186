package identity

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/uptrace/bun"
	"golang.org/x/crypto/argon2"

	"cellarer/host/audit"
	"cellarer/sdk/abi"
)

// The bounds of a password, in characters.
const (
	MinPasswordLength = 8
	MaxPasswordLength = 1024
)

// ErrPasswordLength refuses a new password.
var ErrPasswordLength = abi.Errorf(abi.CodeInvalid, "the password has too few or too many characters").
	WithHint("use %d to %d", MinPasswordLength, MaxPasswordLength)

// cost is what one argon2id hash takes.
type cost struct {
	memoryKiB, passes uint32
	threads           uint8
}

// currentCost is the one that OWASP recommends.
var currentCost = cost{memoryKiB: 19 * 1024, passes: 2, threads: 1}

const (
	// costFormat starts a hash in the PHC string format. The salt and the key follow.
	costFormat = "$argon2id$v=19$m=%d,t=%d,p=%d$"
	// hashPatience is how long a hash waits for its turn.
	hashPatience = 5 * time.Second
)

// hashing has a place for each hash that may be worked out at once, so that a
// flood of sign-ins takes a fixed amount of memory.
var hashing = make(chan struct{}, 4)

var errBusy = abi.Errorf(abi.CodeUnavailable, "too many people are signing in at once").WithHint("try again in a moment")

func (c cost) hash(ctx context.Context, password string, salt []byte) (string, error) {
	select {
	case hashing <- struct{}{}:
		defer func() { <-hashing }()
	case <-time.After(hashPatience):
		return "", errBusy
	case <-ctx.Done():
		return "", ctx.Err()
	}
	key := argon2.IDKey([]byte(password), salt, c.passes, c.memoryKiB, c.threads, 32)
	encode := base64.RawStdEncoding.EncodeToString
	return fmt.Sprintf(costFormat+"%s$%s", c.memoryKiB, c.passes, c.threads, encode(salt), encode(key)), nil
}

// hashPassword returns a hash that carries its own salt and cost, or for no
// password the empty string.
func hashPassword(ctx context.Context, password *string) (string, error) {
	if password == nil {
		return "", nil
	}
	if n := utf8.RuneCountInString(*password); n < MinPasswordLength || n > MaxPasswordLength {
		return "", ErrPasswordLength
	}
	salt := make([]byte, 16)
	rand.Read(salt)
	return currentCost.hash(ctx, *password, salt)
}

// hashUnlessKept gives no hash where the operator repeats an account's password, as
// a script does that adds one person to several databases. Nothing then ends.
func (d *Directory) hashUnlessKept(ctx context.Context, by audit.Actor, account string, password *string) (string, error) {
	stored := accountRow{Key: account}
	if password != nil && by == Operator && d.catalog.DB.NewSelect().Model(&stored).WherePK().Scan(ctx) == nil {
		if same, err := matches(ctx, stored.PasswordHash, *password); same || err != nil {
			return "", err
		}
	}
	return hashPassword(ctx, password)
}

// matches takes as long where nothing is stored, so that the time does not tell
// which accounts exist.
func matches(ctx context.Context, stored, password string) (bool, error) {
	c, salt := currentCost, make([]byte, 16)
	if stored != "" {
		var rest string
		_, err := fmt.Sscanf(stored, costFormat+"%s", &c.memoryKiB, &c.passes, &c.threads, &rest)
		if err == nil {
			rest, _, _ = strings.Cut(rest, "$")
			salt, err = base64.RawStdEncoding.DecodeString(rest)
		}
		if err != nil {
			return false, fmt.Errorf("a stored password hash is malformed: %w", err)
		}
	}
	hash, err := c.hash(ctx, password, salt)
	return err == nil && subtle.ConstantTimeCompare([]byte(hash), []byte(stored)) == 1, err
}

// setPassword ends all that may have been gained with the account's old password.
// Personal tokens outlast only the first one. An empty hash leaves it no password.
func setPassword(ctx context.Context, tx bun.Tx, account, hash string) error {
	hadOne := tx.NewSelect().Model((*accountRow)(nil)).Column("key").Where(`"key" = ? AND password_hash <> ''`, account)
	if _, err := tx.NewDelete().Model((*tokenRow)(nil)).Where("account IN (?)", hadOne).Exec(ctx); err != nil {
		return err
	}
	if _, err := tx.NewUpdate().Model(&accountRow{Key: account, PasswordHash: hash}).Column("password_hash").WherePK().Exec(ctx); err != nil {
		return err
	}
	for _, model := range []any{(*sessionRow)(nil), (*linkRow)(nil), (*connectionRow)(nil)} {
		if _, err := tx.NewDelete().Model(model).Where("account = ?", account).Exec(ctx); err != nil {
			return err
		}
	}
	return nil
}
