package signing

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"strings"

	"cellarer/sdk/abi"
)

// KeyPrefix begins every [Key].
const KeyPrefix = "ed25519:"

// Key is a public key as people pass it on: "ed25519:" and its bytes in Base64.
type Key string

func keyOf(public ed25519.PublicKey) Key {
	return Key(KeyPrefix + base64.RawURLEncoding.EncodeToString(public))
}

// GenerateKey returns a new private key in PEM, and its public key.
func GenerateKey() (private []byte, public Key, err error) {
	publicKey, privateKey, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, "", err
	}
	der, err := x509.MarshalPKCS8PrivateKey(privateKey)
	return pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}), keyOf(publicKey), err
}

// ParsePrivateKey reads a key in PEM, as GenerateKey and OpenSSL write it.
func ParsePrivateKey(text []byte) (ed25519.PrivateKey, error) {
	if key, ok := parsePEM(text, x509.ParsePKCS8PrivateKey).(ed25519.PrivateKey); ok {
		return key, nil
	}
	return nil, abi.Errorf(abi.CodeInvalid, "this is not an unencrypted Ed25519 private key in PEM").
		WithHint("make one with `cellarer plugin keygen FILE`")
}

// ParseKey reads a public key, written as a [Key] or in PEM.
func ParseKey(text string) (Key, error) {
	if key, ok := parsePEM([]byte(text), x509.ParsePKIXPublicKey).(ed25519.PublicKey); ok {
		return keyOf(key), nil
	}
	encoded, ok := strings.CutPrefix(strings.TrimSpace(text), KeyPrefix)
	if raw, err := base64.RawURLEncoding.DecodeString(encoded); ok && err == nil && len(raw) == ed25519.PublicKeySize {
		return keyOf(raw), nil
	}
	return "", abi.Errorf(abi.CodeInvalid, "this is not an Ed25519 public key").
		WithHint("give the `%s…` line that `cellarer plugin keygen` printed, or a file that holds it or the public key in PEM", KeyPrefix)
}

// parsePEM returns nil for anything that parse does not take.
func parsePEM(text []byte, parse func(der []byte) (any, error)) any {
	block, _ := pem.Decode(text)
	if block == nil {
		return nil
	}
	key, _ := parse(block.Bytes)
	return key
}
