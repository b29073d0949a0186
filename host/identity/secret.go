package identity

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// The prefixes let people and secret scanners know a secret when they see one,
// and keep one kind from being taken for another.
const (
	tokenPrefix   = "cellarer_"
	accessPrefix  = "cellarer_access_"
	refreshPrefix = "cellarer_refresh_"
	sessionPrefix = "cellarer_session_"
)

func newSecret(prefix string) string { return prefix + strings.ToLower(rand.Text()+rand.Text()) }

// hashToken needs no salt or stretching: a secret is random and long.
func hashToken(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}
