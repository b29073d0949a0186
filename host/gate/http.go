package gate

import (
	"context"
	"net/http"
	"slices"

	"cellarer/host/outbound"
	"cellarer/host/vault"
	"cellarer/sdk/abi"
)

// HTTPOperations offers requests to the hosts that a tool names, with the
// secrets that it names.
func HTTPOperations(client *outbound.Client, allowances *outbound.Allowances, secrets *vault.Vault) []Operation {
	return []Operation{Typed(abi.OpHTTPRequest, abi.HTTP, func(ctx context.Context, call *Call, in *abi.HTTPRequest) (out abi.HTTPResponse, err error) {
		if err := call.maySend(*in); err != nil {
			return out, err
		}
		version := call.Caller.CatalogVersion
		permit := outbound.Permit{Plugin: call.Plugin, Hosts: call.Capabilities[abi.HTTP]}
		if permit.Allowed, err = allowances.At(ctx, version); err != nil {
			return out, err
		}
		if permit.Secrets, err = secrets.Secrets(ctx, version, call.Plugin, call.Caller.Database); err != nil {
			return out, err
		}
		return client.Do(ctx, permit, *in)
	})}
}

func (c *Call) maySend(in abi.HTTPRequest) error {
	for _, use := range in.Secrets {
		if !slices.Contains(c.Capabilities[abi.Secrets], use.Name) {
			return abi.Errorf(abi.CodeForbidden, "the tool `%s` lacks the capability `%s` for `%.64s`", c.Tool, abi.Secrets, use.Name).
				WithHint("the plugin must ask for it in its manifest")
		}
	}
	// Many services take a query by POST, so a tool that says it only reads may send one.
	switch method := outbound.Method(in); {
	case method == http.MethodPut, method == http.MethodPatch, method == http.MethodDelete, method == http.MethodPost && !c.ReadOnly:
		return c.mayChange("the method " + method)
	}
	return nil
}
