// Package clientip finds a client's address behind proxies.
//
// There are two answers. A limit must not believe what a stranger claims, so Client
// believes only trusted proxies. Someone who lies to a counter changes only their own
// click, so by default Visitor believes anyone, which also works behind a CDN.
package clientip

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

// Networks is a set of address ranges.
type Networks []netip.Prefix

// ParseNetworks reads networks, such as 10.0.0.0/8, and single addresses.
func ParseNetworks(texts []string) (Networks, error) {
	var networks Networks
	for _, text := range texts {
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
		networks = append(networks, network)
	}
	return networks, nil
}

// Contains reports whether an address is in one of the networks.
func (n Networks) Contains(address netip.Addr) bool {
	return slices.ContainsFunc(n, func(network netip.Prefix) bool { return network.Contains(plain(address)) })
}

func plain(address netip.Addr) netip.Addr { return address.Unmap().WithZone("") }

// sharedSpace is private to a carrier or a cloud. Some balancers and VPNs connect from it.
var sharedSpace = netip.MustParsePrefix("100.64.0.0/10")

// IsPublic reports whether an address is the internet's, and not a machine's or a private network's own.
func IsPublic(address netip.Addr) bool {
	address = plain(address)
	return address.IsGlobalUnicast() && !address.IsPrivate() && !sharedSpace.Contains(address)
}

// Proxies says whose forwarding headers are believed. The zero Proxies is the default,
// which trusts loopback and private networks.
type Proxies struct {
	// named is set if the operator has chosen the networks, which may be none.
	named    bool
	networks Networks
}

// ParseProxies reads --trusted-proxies: nothing, "none", or networks.
func ParseProxies(texts []string) (Proxies, error) {
	if slices.Equal(texts, []string{"none"}) {
		return Proxies{named: true}, nil
	}
	networks, err := ParseNetworks(texts)
	return Proxies{named: len(networks) > 0, networks: networks}, err
}

// TrustsNone reports whether no peer is ever believed.
func (p Proxies) TrustsNone() bool { return p.named && len(p.networks) == 0 }

// Trusts reports whether an address is a proxy's.
func (p Proxies) Trusts(address netip.Addr) bool {
	if p.named {
		return p.networks.Contains(address)
	}
	return address.IsValid() && !IsPublic(address)
}

// BelievesForCounting reports whether what a peer says of a visitor may decide how the visit is counted.
func (p Proxies) BelievesForCounting(peer netip.Addr) bool { return !p.named || p.Trusts(peer) }

// Client returns the address to apply limits to. Each proxy appends the address that it
// heard from, so X-Forwarded-For is read from its end, for as long as the one
// who spoke is trusted. Anything before that is the client's own claim.
func (p Proxies) Client(peer netip.Addr, forwardedFor string) netip.Addr {
	client, _ := p.readFromEnd(peer, forwardedFor)
	return client
}

// ClientAndClaim also returns the address that the client says it heard from, as a CDN does.
// That is the zero Addr if it says nothing, or if the operator has named the proxies.
func (p Proxies) ClientAndClaim(peer netip.Addr, forwardedFor string) (client, claim netip.Addr) {
	client, claim = p.readFromEnd(peer, forwardedFor)
	if p.named {
		return client, netip.Addr{}
	}
	return client, claim
}

func (p Proxies) readFromEnd(peer netip.Addr, forwardedFor string) (client, claim netip.Addr) {
	for forwardedFor != "" {
		comma := strings.LastIndexByte(forwardedFor, ',')
		address := parseHop(forwardedFor[comma+1:])
		if !address.IsValid() {
			break
		}
		if !p.Trusts(peer) {
			return plain(peer), address
		}
		peer, forwardedFor = address, forwardedFor[:max(comma, 0)]
	}
	return plain(peer), netip.Addr{}
}

// Visitor returns the address to count a visit under. realIP is the header X-Real-IP.
// relayed is set if the address is that of a proxy which the operator has not named.
func (p Proxies) Visitor(peer netip.Addr, forwardedFor, realIP string) (visitor netip.Addr, relayed bool) {
	if p.named {
		client, claim := p.readFromEnd(peer, forwardedFor)
		return client, IsPublic(claim)
	}
	for hop := range strings.SplitSeq(forwardedFor, ",") {
		if address := parseHop(hop); IsPublic(address) {
			return address, false
		}
	}
	if address := parseHop(realIP); address.IsValid() {
		return address, false
	}
	// Colleagues behind an office's proxy have only private addresses.
	return p.Client(peer, forwardedFor), false
}

// parseHop reads an address, which may have a port. It returns the zero Addr for anything else.
func parseHop(text string) netip.Addr {
	text = strings.TrimSpace(text)
	if text == "" {
		return netip.Addr{}
	}
	if address, err := netip.ParseAddr(strings.Trim(text, "[]")); err == nil {
		return plain(address)
	}
	withPort, _ := netip.ParseAddrPort(text)
	return plain(withPort.Addr())
}
