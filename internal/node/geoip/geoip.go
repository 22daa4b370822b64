// Package geoip reads an operator's own database of places, in MaxMind's format.
package geoip

import (
	"cmp"
	"fmt"
	"net/netip"
	"os"
	"strings"
	"sync/atomic"

	"github.com/oschwald/maxminddb-golang/v2"
)

// Place is where an address is. Either part may be empty.
type Place struct {
	// Country is an ISO 3166 code, and Region the English name of a province or state.
	Country, Region string
}

// DB is a database in memory. It is safe for concurrent use.
type DB struct {
	reader *maxminddb.Reader
	// places remembers records by their offset, since many networks share one and decoding is slow.
	places      [1 << 14]atomic.Pointer[knownPlace]
	regionNames atomic.Pointer[regionNames]
}

type knownPlace struct {
	offset uintptr
	Place
}

// Open reads a file. It is not mapped, so that replacing it cannot crash the server.
func Open(path string) (*DB, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	reader, err := maxminddb.OpenBytes(data)
	if err != nil {
		return nil, fmt.Errorf("%s is not a database in MaxMind's format (.mmdb): %w", path, err)
	}
	if !hasCountries(reader) {
		return nil, fmt.Errorf("%s has no country codes; use a country or city database", path)
	}
	return &DB{reader: reader}, nil
}

// hasCountries looks at the start of a database, which may be one of networks' owners, say.
func hasCountries(reader *maxminddb.Reader) bool {
	left := 100_000
	for record := range reader.Networks() {
		if countryIn(record) != "" {
			return true
		}
		left--
		if left == 0 {
			break
		}
	}
	return false
}

// PlaceOf returns where an address is. A nil DB knows no place.
func (db *DB) PlaceOf(address netip.Addr) Place {
	if db == nil {
		return Place{}
	}
	record := db.reader.Lookup(address)
	if !record.Found() {
		return Place{}
	}
	slot := &db.places[record.Offset()%uintptr(len(db.places))]
	known := slot.Load()
	if known == nil || known.offset != record.Offset() {
		known = &knownPlace{record.Offset(), Place{Country: countryIn(record), Region: regionIn(record)}}
		slot.Store(known)
	}
	return known.Place
}

// countryIn reads the layouts of MaxMind and DB-IP, of IPinfo and ip-location-db, and of IPinfo's older files.
func countryIn(record maxminddb.Result) string {
	var nested, code, plain string
	_ = record.DecodePath(&nested, "country", "iso_code") // A layout that differs leaves its text empty.
	_ = record.DecodePath(&code, "country_code")
	_ = record.DecodePath(&plain, "country")
	return CountryCode(cmp.Or(nested, code, plain))
}

// regionIn reads the layouts of MaxMind and DB-IP, of ip-location-db, and of IPinfo.
func regionIn(record maxminddb.Result) string {
	var nested, state, region string
	_ = record.DecodePath(&nested, "subdivisions", 0, "names", "en")
	_ = record.DecodePath(&state, "state1")
	_ = record.DecodePath(&region, "region")
	return cmp.Or(nested, state, region)
}

// CountryCode returns "" for anything but two letters, and for the XX and ZZ
// that proxies send when they do not know.
func CountryCode(text string) string {
	if len(text) != 2 {
		return ""
	}
	code := strings.ToUpper(text)
	if len(code) != 2 || code == "XX" || code == "ZZ" || strings.Trim(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "" {
		return ""
	}
	return code
}
