// Package networks knows the country of each public address, and whether it is a data centre's.
// Its table is part of the binary and is read in place, so it costs a start nothing.
package networks

import (
	_ "embed"
	"net/netip"
)

// Use is what a network is for.
type Use uint8

// The uses.
const (
	// Ordinary is every network that people are known to browse from.
	Ordinary Use = iota
	// DataCentre is rented servers. Some of them are people's VPNs.
	DataCentre
	// MailFilter is a company that opens the links in other people's mail.
	MailFilter
)

// Network is what is known of an address.
type Network struct {
	// Country is an ISO 3166 code, or empty.
	Country string
	Use     Use
}

//go:generate go run ./renew table.bin
//go:embed table.bin
var builtIn string

var ipv4, ipv6 = splitTable(builtIn)

// Of returns the network of an address. It does no I/O and allocates nothing.
func Of(address netip.Addr) Network {
	if !address.IsValid() {
		return Network{}
	}
	bytes := address.As16()
	if address.Is4() || address.Is4In6() {
		return ipv4.find(bytes[12:])
	}
	return ipv6.find(bytes[:IPv6Bytes])
}
