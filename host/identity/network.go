package identity

import (
	"net/netip"
	"slices"

	"cellarer/sdk/abi"
)

// Networks is a set of IPv4 and IPv6 address ranges.
type Networks []netip.Prefix

// ParseNetworks reads addresses and CIDR ranges.
func ParseNetworks(items []string) (Networks, error) {
	networks := make(Networks, len(items))
	for i, item := range items {
		network, err := parseNetwork(item)
		if err != nil {
			return nil, abi.Errorf(abi.CodeInvalid, "`%s` is not an address or a range", item).
				WithHint("write it like 192.0.2.7, 10.0.0.0/8 or 2001:db8::/32")
		}
		networks[i] = network
	}
	return networks, nil
}

func parseNetwork(text string) (netip.Prefix, error) {
	if addr, err := netip.ParseAddr(text); err == nil {
		addr = plainAddress(addr)
		return addr.Prefix(addr.BitLen())
	}
	network, err := netip.ParsePrefix(text)
	if mapped := network.Bits() - 96; err == nil && network.Addr().Is4In6() && mapped >= 0 {
		network = netip.PrefixFrom(network.Addr().Unmap(), mapped)
	}
	return network.Masked(), err
}

// Contains reports whether the address lies in one of the ranges.
func (n Networks) Contains(addr netip.Addr) bool {
	addr = plainAddress(addr)
	return slices.ContainsFunc(n, func(network netip.Prefix) bool { return network.Contains(addr) })
}

// plainAddress drops what netip.Prefix never matches: a zone, and the IPv6 form
// in which a dual-stack socket reports IPv4.
func plainAddress(addr netip.Addr) netip.Addr { return addr.Unmap().WithZone("") }

// Subscriber stands for all the addresses that one party can switch between at
// will, which in IPv6 is a whole /64.
func Subscriber(addr netip.Addr) netip.Addr {
	addr = plainAddress(addr)
	if addr.Is6() {
		return netip.PrefixFrom(addr, 64).Masked().Addr()
	}
	return addr
}
