package vault

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"cellarer/sdk/abi"
)

const (
	// KeyFile is the name of the key's file in the home folder.
	KeyFile = "secret.key"
	// KeyVariable is the environment variable that stands in for the file.
	KeyVariable = "CELLARER_SECRET_KEY"

	minKeySize = 32
)

// Key says where the key is: it is Text, or if that is empty a file in Home.
type Key struct {
	Text string
	Home string
}

func (k Key) path() string { return filepath.Join(k.Home, KeyFile) }

func (k Key) cipher() (cipher.AEAD, error) {
	text := []byte(k.Text)
	if k.Text == "" {
		var err error
		if text, err = os.ReadFile(k.path()); errors.Is(err, os.ErrNotExist) {
			return nil, errWrongKey
		} else if err != nil {
			return nil, fmt.Errorf("reading the key of the secrets: %w", err)
		}
	}
	if text = bytes.TrimSpace(text); len(text) < minKeySize {
		return nil, abi.Errorf(abi.CodeUnavailable, "the key of the secrets is too short").
			WithHint("%s and %s take at least %d random characters", KeyVariable, KeyFile, minKeySize)
	}
	derived, err := hkdf.Key(sha256.New, text, nil, "cellarer plugin secrets", 32)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(derived)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// create makes the key's file if there is no key. The file is on the disk
// before any secret depends on it.
func (k Key) create() error {
	if k.Text != "" {
		return nil
	}
	file, err := os.OpenFile(k.path(), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, os.ErrExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("making the key of the secrets: %w", err)
	}
	_, err = fmt.Fprintln(file, rand.Text()+rand.Text())
	return errors.Join(err, file.Sync(), file.Close())
}

// ensure is cipher, after making the key if there is none.
func (k Key) ensure() (cipher.AEAD, error) {
	if err := k.create(); err != nil {
		return nil, err
	}
	return k.cipher()
}

func (k Key) exists() bool {
	_, err := os.Stat(k.path())
	return k.Text != "" || err == nil
}

var errWrongKey = abi.Errorf(abi.CodeUnavailable, "the stored secrets cannot be read with this node's key").
	WithHint("give every node the same %s in its home folder, or the same %s; if the key is lost, attach the sources again, then remove plugins' secrets and set them again", KeyFile, KeyVariable)
