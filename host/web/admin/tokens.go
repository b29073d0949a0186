package admin

import (
	"html/template"
	"slices"
	"strings"

	"cellarer/host/identity"
	"cellarer/host/store"
	"cellarer/host/web/account"
)

type tokensPage struct {
	Tokens []identity.Token
	Apps   template.HTML
	Pager  pager
}

// tokens lists everyone's tokens and connected apps. One page number serves both lists.
func (v *visit) tokens() error {
	tokens, connections, err := v.allTokens()
	if err != nil {
		return err
	}
	sought := strings.ToLower(strings.TrimSpace(v.Query("q")))
	misses := func(words ...string) bool {
		return !strings.Contains(strings.ToLower(strings.Join(words, " ")), sought)
	}
	var data tokensPage
	data.Tokens, data.Pager = cut(v, slices.DeleteFunc(tokens, func(t identity.Token) bool { return misses(t.User, t.Database) }))
	connections, more := cut(v, slices.DeleteFunc(connections, func(c identity.Connection) bool { return misses(c.User, c.Database, c.ClientName) }))
	if more.Next != "" {
		data.Pager = more
	}
	if data.Apps, err = (account.Apps{Connections: connections, Action: v.path("tokens", "disconnect"), Everyones: true}).Card(v.Request); err != nil {
		return err
	}
	return v.show("tokens", "tokens.html", v.T("Tokens and apps"), v.URL.Query(), data)
}

func (v *visit) allTokens() (tokens []identity.Token, connections []identity.Connection, _ error) {
	records, err := store.Databases(v.Context(), v.Catalog.DB)
	if err != nil {
		return nil, nil, err
	}
	for _, record := range records {
		own, err := v.Identity.Tokens(v.Context(), record.Name)
		if err != nil {
			return nil, nil, err
		}
		apps, err := v.Identity.ConnectionsTo(v.Context(), record.Name)
		if err != nil {
			return nil, nil, err
		}
		tokens, connections = append(tokens, own...), append(connections, apps...)
	}
	return tokens, connections, nil
}

func (v *visit) deleteAnyToken() error {
	return account.Holder{Directory: v.Identity, Database: v.Field("database"), User: v.Field("user"), Back: v.path("tokens")}.DeleteToken(v.Request)
}

func (v *visit) disconnectAnyApp() error {
	return account.Disconnect(v.Request, v.Identity, v.Field("user"), v.path("tokens"))
}
