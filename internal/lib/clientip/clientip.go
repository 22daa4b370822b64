// Package clientip finds a client's address behind trusted proxies.
package clientip

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

// Proxies are the networks whose forwarding headers are believed.
type Proxies []netip.Prefix

// ParseProxies reads networks, such as 10.0.0.0/8, and single addresses.
func ParseProxies(networks []string) (proxies Proxies, err error) {
	for _, text := range networks {
		text = strings.TrimSpace(text)
		network, err := netip.ParsePrefix(text)
		if address, single := netip.ParseAddr(text); single == nil {
			network, err = address.Unmap().Prefix(address.Unmap().BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("%q is neither an address nor a network such as 10.0.0.0/8", text)
		}
		if mapped := 128 - 32; network.Addr().Is4In6() && network.Bits() >= mapped {
			network = netip.PrefixFrom(network.Addr().Unmap(), network.Bits()-mapped)
		}
		proxies = append(proxies, network)
	}
	return proxies, nil
}

// Trusts reports whether an address is a proxy's.
func (p Proxies) Trusts(address netip.Addr) bool {
	return slices.ContainsFunc(p, func(network netip.Prefix) bool { return network.Contains(plain(address)) })
}

func plain(address netip.Addr) netip.Addr { return address.Unmap().WithZone("") }

// Client returns the visitor's address. Each proxy appends the address that it
// heard from, so X-Forwarded-For is read from its end, for as long as the one
// who spoke is trusted. Anything before that is the visitor's own claim.
func (p Proxies) Client(peer netip.Addr, forwardedFor string) netip.Addr {
	for forwardedFor != "" && p.Trusts(peer) {
		comma := strings.LastIndexByte(forwardedFor, ',')
		hop := strings.TrimSpace(forwardedFor[comma+1:])
		forwardedFor = forwardedFor[:max(comma, 0)]
		address, err := netip.ParseAddr(strings.Trim(hop, "[]"))
		if err != nil {
			withPort, err := netip.ParseAddrPort(hop)
			if err != nil {
				break
			}
			address = withPort.Addr()
		}
		peer = address
	}
	return plain(peer)
}
