package oauth_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"cellarer/host/oauth"
)

func TestRegistrationRefusesWhatCouldLeakACode(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, uri := range []string{
		"http://app.example/back", "javascript:alert(1)", "JavaScript://app.example/%0aalert(1)", "data:text/html,x", "file:///back", "/back", "https:///back",
		"https://app.example/back#x", "https://bank.example@app.example/", `https://app.example\.bank.example/`, "https://bаnk.example/",
		"https://b%D0%B0nk.example/", "http://localhost.app.example/", "https://app.example/" + strings.Repeat("x", 512),
	} {
		w.register(fmt.Sprintf(`{"redirect_uris": [%q, %q]}`, callback, uri)).refused(oauth.InvalidRedirectURI)
	}
	w.register(`{}`).refused(oauth.InvalidRedirectURI)
	w.register(`{"redirect_uris": "` + callback + `"}`).refused(oauth.InvalidClientMetadata)
	w.register(`{"redirect_uris": ["` + callback + `"], "token_endpoint_auth_method": "private_key_jwt"}`).refused(oauth.InvalidClientMetadata)
	w.register(`{"redirect_uris": ["` + callback + `"], "logo_uri": "` + strings.Repeat("x", 16<<10) + `"}`).refused(oauth.InvalidClientMetadata)

	if chosen := w.appOf(`{"client_id": "mine", "redirect_uris": ["` + callback + `"]}`); chosen.id == "mine" {
		t.Error("a client chose its own ID")
	}
}

func TestStrangersRegistrationsAreBoundedAndExpire(t *testing.T) {
	t.Parallel()
	eachCatalog(t, func(t *testing.T, w *world) {
		const metadata = `{"redirect_uris": ["` + callback + `"]}`
		welcome, oldest, second := w.app(), w.app(), w.app()
		tokens := welcome.connect()
		_, err := w.Catalog.DB.ExecContext(t.Context(), `
			WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
			INSERT INTO oauth_clients (id, name, secret_hash, consented, expires_at) SELECT 'x' || i, '', '', false, ? FROM n`,
			oauth.MaxStrangers-2, w.Now().Add(time.Hour).Unix())
		w.Check(err)
		w.register(metadata).want(http.StatusCreated)
		oldest.jane.Get(oldest.authorizePath()).Want(http.StatusBadRequest, "not registered")
		second.jane.Get(second.authorizePath()).Want(http.StatusOK)

		// The clock runs, so a refusal does not say that the next one is refused too.
		accepted, last := 0, w.register(metadata)
		for ; accepted < 100 && last.status == http.StatusCreated; last = w.register(metadata) {
			accepted++
		}
		if last.refused(oauth.TooManyRequests); accepted < 26 {
			t.Errorf("only %d more could register", accepted)
		}

		w.wait(time.Minute)
		late := w.app()
		w.wait(oauth.StrangerLifetime)
		late.jane.Get(late.authorizePath()).Want(http.StatusBadRequest, "expired")
		w.register(metadata).want(http.StatusCreated)
		if n, err := w.Catalog.DB.NewSelect().Table("oauth_clients").Count(t.Context()); n != 2 || err != nil {
			t.Errorf("%d clients are kept, %v", n, err)
		}
		w.wantIn(welcome.refresh(tokens.Refresh).tokens().Access)
	})
}
