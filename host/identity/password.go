package identity

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"unicode/utf8"

	"github.com/uptrace/bun"
	"golang.org/x/crypto/argon2"

	"cellarer/sdk/abi"
)

const (
	minPasswordLength = 8
	maxPasswordLength = 1024

	// OWASP's recommended cost for argon2id.
	argonMemoryKiB = 19 * 1024
	argonPasses    = 2
	argonThreads   = 1
)

// hashPassword returns an argon2id hash in the PHC string format, which carries
// its own salt and cost.
func hashPassword(password string) (string, error) {
	if n := utf8.RuneCountInString(password); n < minPasswordLength || n > maxPasswordLength {
		return "", abi.Errorf(abi.CodeInvalid, "the password has %d characters", n).
			WithHint("use %d to %d", minPasswordLength, maxPasswordLength)
	}
	salt := make([]byte, 16)
	rand.Read(salt)
	key := argon2.IDKey([]byte(password), salt, argonPasses, argonMemoryKiB, argonThreads, 32)
	encode := base64.RawStdEncoding.EncodeToString
	return fmt.Sprintf("$argon2id$v=%d$m=%d,t=%d,p=%d$%s$%s",
		argon2.Version, argonMemoryKiB, argonPasses, argonThreads, encode(salt), encode(key)), nil
}

// setPassword does nothing if password is nil.
func setPassword(ctx context.Context, tx bun.Tx, account string, password *string) error {
	if password == nil {
		return nil
	}
	hash, err := hashPassword(*password)
	if err != nil {
		return err
	}
	_, err = tx.NewUpdate().Model(&accountRow{Key: account, PasswordHash: hash}).Column("password_hash").WherePK().Exec(ctx)
	return err
}
