package oci_test

import (
	"bytes"
	"reflect"
	"strings"
	"testing"

	"github.com/opencontainers/go-digest"
	"oras.land/oras-go/v2/registry/remote/auth"

	"cellarer/host/oci"
	"cellarer/host/oci/ocitest"
)

var (
	first  = oci.Artifact{JavaScript: true, Content: []byte("// first")}
	second = oci.Artifact{Content: []byte("\x00asm second")}
)

func push(t *testing.T, client oci.Client, reference string, artifact oci.Artifact) string {
	t.Helper()
	pinned, err := client.Push(t.Context(), reference, "1.0.0", artifact)
	if err != nil {
		t.Fatal(err)
	}
	return pinned
}

func wantRefusal(t *testing.T, reference string, maxSize int64, text string) {
	t.Helper()
	if _, _, err := (oci.Client{}).Pull(t.Context(), reference, maxSize); err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("Pull(%s): %v; want %s", reference, err, text)
	}
}

func TestADigestOutlastsItsTag(t *testing.T) {
	repository := oci.Scheme + ocitest.New(t, "").Host + "/billing"
	pinnedFirst := push(t, oci.Client{}, repository, first)
	pinnedSecond := push(t, oci.Client{}, repository+":1.0.0", second)
	for reference, want := range map[string]struct {
		oci.Artifact

		pinned string
	}{pinnedFirst: {first, pinnedFirst}, repository + ":1.0.0": {second, pinnedSecond}} {
		got, pinned, err := oci.Client{}.Pull(t.Context(), reference, 100)
		if err != nil || !reflect.DeepEqual(got, want.Artifact) || pinned != want.pinned {
			t.Errorf("Pull(%s) = %v, %s, %v", reference, got, pinned, err)
		}
	}
	wantRefusal(t, pinnedFirst, 3, "larger than")
	wantRefusal(t, repository, 100, "names no version")
	wantRefusal(t, repository+":2.0.0", 100, "has no")
	wantRefusal(t, repository+"/UPPER", 100, "not a reference")
}

func TestContentThatIsNotWhatWasPinnedIsRefused(t *testing.T) {
	registry := ocitest.New(t, "")
	pinned := push(t, oci.Client{}, oci.Scheme+registry.Host+"/billing", first)
	registry.Swap(digest.FromBytes(first.Content).String(), bytes.ToUpper)
	wantRefusal(t, pinned, 100, "mismatched digest")

	pinned = push(t, oci.Client{}, oci.Scheme+registry.Host+"/billing", second)
	_, sum, _ := strings.Cut(pinned, "@")
	registry.Swap(sum, func(held []byte) []byte { return bytes.ReplaceAll(held, []byte("1.0.0"), []byte("6.6.6")) })
	wantRefusal(t, pinned, 100, "mismatched digest")
}

func TestARegistryThatWantsAPassword(t *testing.T) {
	registry := ocitest.New(t, "opensesame")
	signedIn := oci.Client{Credentials: auth.StaticCredential(registry.Host, auth.Credential{Username: "ci", Password: "opensesame"})}
	wantRefusal(t, push(t, signedIn, oci.Scheme+registry.Host+"/billing", first), 100, "docker login")
}
