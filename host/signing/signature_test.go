package signing_test

import (
	"bytes"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"testing"

	"github.com/tetratelabs/wazero"

	"cellarer/host/signing"
)

const (
	emptyModule = "\x00asm\x01\x00\x00\x00"
	script      = "cellarer.plugin({}) // no line break at the end"
)

func newKey(tb testing.TB) (ed25519.PrivateKey, signing.Key) {
	tb.Helper()
	text, public, err := signing.GenerateKey()
	if err != nil {
		tb.Fatal(err)
	}
	private, err := signing.ParsePrivateKey(text)
	if err != nil {
		tb.Fatal(err)
	}
	return private, public
}

func TestNoChangedFileKeepsItsSigner(t *testing.T) {
	earlier, _ := newKey(t)
	private, public := newKey(t)
	for _, file := range []string{emptyModule, script} {
		signed := signing.Sign(signing.Sign([]byte(file), earlier), private)
		if content, signer, err := signing.Verify(signed); string(content) != file || signer != public || err != nil {
			t.Fatalf("Verify = %q, %s, %v", content, signer, err)
		}
		for i := range signed {
			changed := bytes.Clone(signed)
			changed[i] ^= 1
			if _, signer, err := signing.Verify(changed); signer != "" || i >= 4 && i < len(file) && err == nil {
				t.Errorf("with byte %d changed: %q, %v", i, signer, err)
			}
		}
		if _, signer, _ := signing.Verify(append(signed, "more()"...)); signer != "" {
			t.Error("a file that was added to is still signed")
		}
	}
}

func TestASignedModuleIsStillAModule(t *testing.T) {
	private, _ := newKey(t)
	runtime := wazero.NewRuntime(t.Context())
	defer runtime.Close(t.Context())
	if _, err := runtime.CompileModule(t.Context(), signing.Sign([]byte(emptyModule), private)); err != nil {
		t.Error(err)
	}
}

func TestParseKey(t *testing.T) {
	private, public := newKey(t)
	der, err := x509.MarshalPKIXPublicKey(private.Public())
	if err != nil {
		t.Fatal(err)
	}
	inPEM := pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der})
	for text, want := range map[string]signing.Key{string(public) + "\n": public, string(inPEM): public, "ed25519:AAAA": "", string(public[8:]): ""} {
		if got, err := signing.ParseKey(text); got != want || (err == nil) != (want != "") {
			t.Errorf("ParseKey(%q) = %q, %v", text, got, err)
		}
	}
	if _, err := signing.ParsePrivateKey(inPEM); err == nil {
		t.Error("a public key passes for a private one")
	}
}

func FuzzVerify(f *testing.F) {
	private, public := newKey(f)
	f.Add(signing.Sign([]byte(emptyModule), private))
	f.Add(signing.Sign([]byte(script), private))
	f.Fuzz(func(t *testing.T, file []byte) {
		if content, _, err := signing.Verify(file); err == nil && !bytes.HasPrefix(file, content) {
			t.Fatalf("%q is not the content of %q", content, file)
		}
		if _, signer, err := signing.Verify(signing.Sign(file, private)); signer != public {
			t.Fatalf("once signed, %q has the signer %q: %v", file, signer, err)
		}
	})
}
