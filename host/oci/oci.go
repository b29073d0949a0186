package oci

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"oras.land/oras-go/v2/registry/remote/errcode"
	"oras.land/oras-go/v2/registry/remote/retry"

	"cellarer/sdk/abi"
)

// Scheme begins every reference: oci://HOST/REPOSITORY[:TAG][@DIGEST].
const Scheme = "oci://"

const (
	artifactType = "application/vnd.cellarer.plugin.v1"
	moduleType   = "application/wasm"
	scriptType   = "text/javascript"

	timeout = 5 * time.Minute
)

// Artifact is a plugin's file.
type Artifact struct {
	JavaScript bool
	Content    []byte
}

// Client talks to registries. Its zero value has no credentials.
type Client struct {
	Credentials auth.CredentialFunc
	// PlainHTTP does without TLS, as a registry on loopback always does.
	PlainHTTP bool
}

// DockerCredentials looks up what `docker login` or `oras login` has stored.
func DockerCredentials(ctx context.Context, host string) (auth.Credential, error) {
	stored, err := credentials.NewStoreFromDocker(credentials.StoreOptions{})
	if err != nil {
		return auth.EmptyCredential, err
	}
	return credentials.Credential(stored)(ctx, host)
}

// Push stores the artifact and returns its pinned reference. The version is its
// tag if the reference has none.
func (c Client) Push(ctx context.Context, reference, version string, artifact Artifact) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	repository, err := c.open(reference)
	if err != nil {
		return "", err
	}
	mediaType := moduleType
	if artifact.JavaScript {
		mediaType = scriptType
	}
	layer, err := oras.PushBytes(ctx, repository, mediaType, artifact.Content)
	if err != nil {
		return "", explain(reference, err)
	}
	manifest, err := oras.PackManifest(ctx, repository, oras.PackManifestVersion1_1, artifactType, oras.PackManifestOptions{
		Layers: []v1.Descriptor{layer},
		// With a fixed time, the same file always has the same digest.
		ManifestAnnotations: map[string]string{v1.AnnotationVersion: version, v1.AnnotationCreated: "1970-01-01T00:00:00Z"},
	})
	if err == nil {
		err = repository.Tag(ctx, manifest, cmp.Or(repository.Reference.Reference, strings.ReplaceAll(version, "+", "_")))
	}
	if err != nil {
		return "", explain(reference, err)
	}
	return pin(repository, manifest), nil
}

// Pull fetches an artifact of at most maxSize bytes, checks it against its
// digests, and returns it with its pinned reference.
func (c Client) Pull(ctx context.Context, reference string, maxSize int64) (Artifact, string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	repository, err := c.open(reference)
	if err != nil {
		return Artifact{}, "", err
	}
	if repository.Reference.Reference == "" {
		return Artifact{}, "", abi.Errorf(abi.CodeInvalid, "`%s` names no version", reference).WithHint("add @DIGEST or :TAG")
	}
	manifest, text, err := oras.FetchBytes(ctx, repository, repository.Reference.Reference, oras.DefaultFetchBytesOptions)
	if err != nil {
		return Artifact{}, "", explain(reference, err)
	}
	layer, err := pluginLayer(reference, text, maxSize)
	if err != nil {
		return Artifact{}, "", err
	}
	file, err := content.FetchAll(ctx, repository.Blobs(), layer)
	if err != nil {
		return Artifact{}, "", explain(reference, err)
	}
	return Artifact{JavaScript: layer.MediaType == scriptType, Content: file}, pin(repository, manifest), nil
}

func pluginLayer(reference string, text []byte, maxSize int64) (v1.Descriptor, error) {
	var manifest v1.Manifest
	err := json.Unmarshal(text, &manifest)
	if err != nil || len(manifest.Layers) != 1 || manifest.Layers[0].MediaType != moduleType && manifest.Layers[0].MediaType != scriptType {
		return v1.Descriptor{}, abi.Errorf(abi.CodeInvalid, "`%s` is not a plugin", reference).
			WithHint("a plugin has one layer, of type %s or %s", moduleType, scriptType)
	}
	if manifest.Layers[0].Size > maxSize {
		return v1.Descriptor{}, abi.Errorf(abi.CodeLimit, "`%s` is larger than the %d bytes that a plugin may have", reference, maxSize)
	}
	return manifest.Layers[0], nil
}

func (c Client) open(reference string) (*remote.Repository, error) {
	rest, ok := strings.CutPrefix(reference, Scheme)
	repository, err := remote.NewRepository(rest)
	if err != nil || !ok {
		return nil, abi.Errorf(abi.CodeInvalid, "`%s` is not a reference", reference).
			WithHint("write it as %sHOST/REPOSITORY, in lower case, followed by :TAG or @DIGEST", Scheme)
	}
	host := (&url.URL{Host: repository.Reference.Registry}).Hostname()
	addr, _ := netip.ParseAddr(host)
	repository.PlainHTTP = c.PlainHTTP || host == "localhost" || addr.IsLoopback()
	repository.Client = &auth.Client{Client: retry.DefaultClient, Cache: auth.NewCache(), Credential: c.Credentials}
	return repository, nil
}

func pin(repository *remote.Repository, manifest v1.Descriptor) string {
	pinned := repository.Reference
	pinned.Reference = manifest.Digest.String()
	return Scheme + pinned.String()
}

func explain(reference string, err error) error {
	response, answered := errors.AsType[*errcode.ErrorResponse](err)
	switch {
	case errors.Is(err, errdef.ErrNotFound):
		return abi.Errorf(abi.CodeNotFound, "the registry has no `%s`", reference)
	case errors.Is(err, auth.ErrBasicCredentialNotFound),
		answered && (response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden):
		return abi.Errorf(abi.CodeForbidden, "the registry refuses access to `%s`", reference).
			WithHint("sign in with `docker login` or `oras login`")
	}
	return abi.Errorf(abi.CodeUnavailable, "`%s`: %v", reference, err)
}
