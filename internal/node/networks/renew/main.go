// Command renew writes the table of networks from the latest public data, which it gets with npm.
// Run it as `go generate ./internal/node/networks`.
package main

import (
	"encoding/csv"
	"log"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sort"
	"strconv"

	"github.com/oschwald/maxminddb-golang/v2"
	"go4.org/netipx"

	"duan/internal/node/networks"
)

const (
	countryPackage = "@ip-location-db/geo-whois-asn-country-mmdb"
	numberPackage  = "@ip-location-db/asn"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: renew FILE")
	}
	if err := renew(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func renew(file string) error {
	folder, err := os.MkdirTemp("", "networks")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	install := exec.Command("npm", "install", "--prefix", folder, "--ignore-scripts", countryPackage, numberPackage)
	install.Stderr = os.Stderr
	if err := install.Run(); err != nil {
		return err
	}
	var table []byte
	for _, f := range []family{{"ipv4", 4}, {"ipv6", networks.IPv6Bytes}} {
		countries, err := f.readCountries(filepath.Join(folder, "node_modules", countryPackage))
		if err != nil {
			return err
		}
		uses, err := f.readUses(filepath.Join(folder, "node_modules", numberPackage))
		if err != nil {
			return err
		}
		table = networks.AppendSection(table, f.merge(countries, uses), f.addressSize)
	}
	return os.WriteFile(file, table, 0o644)
}

// family is IPv4 or IPv6.
type family struct {
	name        string
	addressSize int
}

// span is the addresses from first to last, both included, and one fact about them.
type span struct {
	first, last uint64
	networks.Network
}

func (f family) span(first, last netip.Addr, fact networks.Network) span {
	number := func(address netip.Addr) (n uint64) {
		for _, b := range address.AsSlice()[:f.addressSize] {
			n = n<<8 | uint64(b)
		}
		return n
	}
	return span{first: number(first), last: number(last), Network: fact}
}

func (f family) readCountries(folder string) (spans []span, err error) {
	db, err := maxminddb.Open(filepath.Join(folder, "geo-whois-asn-country-"+f.name+".mmdb"))
	if err != nil {
		return nil, err
	}
	defer db.Close()
	for found := range db.Networks() {
		var country string
		if err := found.DecodePath(&country, "country_code"); err != nil {
			return nil, err
		}
		prefix := found.Prefix()
		if len(country) == 2 && prefix.Addr().Is4() == (f.addressSize == 4) {
			spans = append(spans, f.span(prefix.Addr(), netipx.PrefixLastIP(prefix), networks.Network{Country: country}))
		}
	}
	return spans, nil
}

// readUses reads rows of a first address, a last address and an AS number.
func (f family) readUses(folder string) (spans []span, err error) {
	file, err := os.Open(filepath.Join(folder, "asn-"+f.name+".csv"))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	uses := usesByNumber()
	for _, row := range rows {
		number, _ := strconv.Atoi(row[2])
		if use, listed := uses[number]; listed {
			spans = append(spans, f.span(netip.MustParseAddr(row[0]), netip.MustParseAddr(row[1]), networks.Network{Use: use}))
		}
	}
	return spans, err
}

// merge cuts the addresses wherever either fact changes. Both lists are in order.
func (f family) merge(countries, uses []span) (ranges []networks.Range) {
	starts := []uint64{0}
	for _, s := range slices.Concat(countries, uses) {
		starts = append(starts, s.first, s.last+1)
	}
	slices.Sort(starts)
	for _, start := range slices.Compact(starts) {
		network := networks.Network{Country: factAt(countries, start).Country, Use: factAt(uses, start).Use}
		isAddress := start>>(8*f.addressSize) == 0
		if isAddress && (len(ranges) == 0 || ranges[len(ranges)-1].Network != network) {
			ranges = append(ranges, networks.Range{Start: start, Network: network})
		}
	}
	return ranges
}

func factAt(spans []span, address uint64) networks.Network {
	i := sort.Search(len(spans), func(i int) bool { return spans[i].last >= address })
	if i < len(spans) && spans[i].first <= address {
		return spans[i].Network
	}
	return networks.Network{}
}
