package admin

import (
	"fmt"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"cellarer/host/identity"
)

type accessPage struct {
	// Writable says that the source can be written at all.
	Writable bool
	// Operator says that the visitor is Administrator, who alone closes a database to writes and opens it again.
	Operator bool
	Address  netip.Addr
}

func (v *visit) access() error {
	record, err := v.record()
	if err != nil {
		return err
	}
	form := url.Values{
		"anonymous": tick(record.Anonymous), "read_only": tick(record.ReadOnly), "usage_log": tick(record.UsageLog),
		"mcp_allow": {strings.Join(record.MCPAllow, "\n")}, "allowed_ips": {strings.Join(record.AllowedIPs, "\n")},
	}
	if record.Seats > 0 {
		form.Set("seats", strconv.Itoa(record.Seats))
	}
	return v.show("access", "access.html", v.T("Access"), form, accessPage{record.Writable, v.isAdministrator(), v.Visit.Address})
}

func (v *visit) saveAccess() error {
	allowed, addresses := v.list("mcp_allow"), v.list("allowed_ips")
	networks, err := identity.ParseNetworks(addresses)
	if err == nil && len(networks) > 0 && !networks.Contains(v.Visit.Address) {
		err = invalid(v.T("That would lock you out: your own address, {0}, is not on the list.", v.Visit.Address))
	}
	if err == nil {
		settings := []string{"seats=" + v.Field("seats"), "mcp_allow=" + strings.Join(allowed, ","), "allowed_ips=" + strings.Join(addresses, ",")}
		switches := []string{"anonymous", "usage_log"}
		if v.isAdministrator() {
			switches = append(switches, "read_only")
		}
		for _, key := range switches {
			settings = append(settings, fmt.Sprintf("%s=%t", key, v.Field(key) != ""))
		}
		err = v.Identity.Configure(v.Context(), v.by, v.database, settings...)
	}
	if err != nil {
		return v.again(err, v.access)
	}
	return v.savedFor(v.path("access"), allowed...)
}
