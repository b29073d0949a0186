package signing

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"slices"

	"cellarer/sdk/abi"
)

const (
	label = "cellarer.signature"
	// domain keeps a signature from meaning anything but "this is my plugin".
	domain = "cellarer plugin 1\n"
	// sealSize is that of the public key and the signature, in Base64.
	sealSize = (ed25519.PublicKeySize + ed25519.SignatureSize) / 3 * 4
	// sectionSize is that of the custom section's name and seal.
	sectionSize = 1 + len(label) + sealSize
)

// frame returns what stands before and after the seal: in a module a custom
// section, and in a script a comment.
func frame(file []byte) (before, after []byte) {
	if bytes.HasPrefix(file, []byte("\x00asm")) {
		return append([]byte{0, byte(sectionSize) | 0x80, byte(sectionSize >> 7), byte(len(label))}, label...), nil
	}
	return []byte("\n// " + label + " "), []byte("\n")
}

// cut splits a file into its content and its seal, which is nil if it has none.
func cut(file []byte) (content, seal []byte) {
	before, after := frame(file)
	rest := bytes.TrimSuffix(file, after)
	start := max(len(rest)-sealSize, 0)
	if content, ok := bytes.CutSuffix(rest[:start], before); ok {
		return content, rest[start:]
	}
	return file, nil
}

// Sign returns the file with a signature, in place of any that it had.
func Sign(file []byte, key ed25519.PrivateKey) []byte {
	content, _ := cut(file)
	before, after := frame(content)
	seal := slices.Concat(key[ed25519.SeedSize:], ed25519.Sign(key, slices.Concat([]byte(domain), content)))
	return slices.Concat(content, before, base64.StdEncoding.AppendEncode(nil, seal), after)
}

// Verify returns the file without its signature, and who signed it: no key if
// nobody did. A signature that does not match is an error.
func Verify(file []byte) (content []byte, signer Key, err error) {
	content, sealText := cut(file)
	if sealText == nil {
		return file, "", nil
	}
	seal, err := base64.StdEncoding.AppendDecode(nil, sealText)
	const split = ed25519.PublicKeySize
	if err != nil || len(seal) < split || !ed25519.Verify(seal[:split], slices.Concat([]byte(domain), content), seal[split:]) {
		return nil, "", abi.Errorf(abi.CodeInvalid, "the file's signature does not match its content").
			WithHint("it was changed after it was signed; fetch it again, or sign it again")
	}
	return content, keyOf(seal[:split]), nil
}
