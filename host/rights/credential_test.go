package rights_test

import (
	"strings"
	"testing"

	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/host/store/storetest"
)

func TestWhichNamesAreCredentials(t *testing.T) {
	t.Parallel()
	credentials := map[string]bool{}
	for _, column := range []string{
		"password text", "PasswordHash text", "user_passwd text", "pwd text", "APIKey text", "api_key text", "accessToken text", "refresh_token text", "client_secret text",
		"encrypted_password blob", "salt text", "totp text", "private_key text", "recovery_codes json", "token integer", "password2 text", "token_v2 text",
		"hashed_pw text", "cvv text", "secret_key_base text", "connection_string text", "tls_psk text", "PresharedKey text",
	} {
		credentials[column] = true
	}
	for _, column := range []string{
		"secretary text", "token_type text", "password_changed_at datetime", "has_password boolean", "tokens integer", "input_tokens integer", "token_id text",
		"key text", "sort_key text", "basalt text", "passport text", "tokenizer text", "footprint text", "tls_psk_identity text",
	} {
		credentials[column] = false
	}
	for column, want := range credentials {
		source, err := store.Open(t.Context(), storetest.SQLite.New(t, "CREATE TABLE t ("+column+")"), false)
		if err != nil {
			t.Fatal(err)
		}
		m, err := model.Read(t.Context(), source, nil, func(*model.Property) bool { return false })
		if err != nil || source.Close() != nil {
			t.Fatal(err)
		}
		if got := m.Types[0].Properties[0].Credential; got != want {
			t.Errorf("%s is a credential: %t", strings.Fields(column)[0], got)
		}
	}
}
