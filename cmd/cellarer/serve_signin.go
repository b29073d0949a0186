package main

import (
	"github.com/spf13/cobra"

	"cellarer/host/oauth"
)

func addSignInFlags(cmd *cobra.Command, settings *oauth.Settings) {
	flags, provider, jwt := cmd.Flags(), &settings.Provider, &settings.JWT
	flags.StringVar(&provider.Issuer, "oidc-issuer", "", "the `URL` of the OpenID Connect provider that people may sign in with")
	flags.StringVar(&provider.ClientID, "oidc-client-id", "", "the server's client `ID` at that provider; its secret is read from $"+variableOf("oidc-client-secret"))
	flags.StringVar(&provider.Name, "oidc-name", "", "the provider's `name` on the sign-in button (default its host)")
	flags.StringSliceVar(&provider.Scopes, "oidc-scope", nil, "a `scope` to ask the provider for (default email, profile, and groups if it has that)")
	flags.StringVar(&provider.Claims.User, "oidc-user-claim", "", "the `claim` that holds an account's name (default email, else sub)")
	flags.StringVar(&provider.Claims.Groups, "oidc-groups-claim", "groups", "the `claim` that lists a person's groups")
	flags.StringSliceVar(&provider.Join, "oidc-join", nil, "a `database` that everyone who signs in with the provider becomes a member of")
	flags.StringSliceVar(&jwt.Issuers, "jwt-issuer", nil, "the `URL` of an issuer whose JWTs are accepted as bearer tokens")
	flags.StringSliceVar(&jwt.Audiences, "jwt-audience", nil, "an `audience` of those JWTs, beside the server's URL and the database's")
	flags.StringVar(&jwt.Claims.User, "jwt-user-claim", "", "the `claim` of those JWTs that holds an account's name (default email, else sub)")
	flags.StringVar(&jwt.Claims.Groups, "jwt-groups-claim", "groups", "the `claim` of those JWTs that lists groups")
}
