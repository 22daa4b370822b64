package visitor

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"net"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"unicode"

	"duan/internal/store/tally"

	"github.com/oschwald/maxminddb-golang/v2"
)

// Direct is the source of a visit that reveals none.
const Direct = "direct"

// maxSource is the most bytes of a source that are kept.
const maxSource = 100

const agentDigestSize = 8

// Identity tells one visitor from another: it is their address, and a digest of their
// user agent. It is never stored. Only its hash is, which Keys gives.
type Identity [net.IPv6len + agentDigestSize]byte

// Visitor is what is known about who visited. Of a bot, only that is kept.
type Visitor struct {
	Identity Identity
	Bot      bool
	// Previews is set for a bot that draws cards, and InApp for a person in an app's built-in browser.
	Previews, InApp bool
	// Values has the visitor's value in each dimension. The rule is left to whoever routes the visit.
	Values tally.Values
	// FellBack is set, also by whoever routes the visit, if it went to the link's fallback.
	FellBack bool
}

// Clues are the parts of a visit that say who is visiting.
type Clues struct {
	UserAgent, Referrer, Query string
	// Country is what a trusted proxy said, if one did.
	Country string
	Address netip.Addr
}

// Classifier turns clues into a Visitor. It is safe for concurrent use.
type Classifier struct {
	agents    agentCache
	countries *maxminddb.Reader
}

// NewClassifier returns a classifier that takes countries from the MaxMind
// database in the file geoIP, unless that is empty.
func NewClassifier(geoIP string) (*Classifier, error) {
	c := &Classifier{agents: agentCache{seed: maphash.MakeSeed()}}
	if geoIP == "" {
		return c, nil
	}
	// The file is read and not mapped, so that replacing it cannot crash us.
	data, err := os.ReadFile(geoIP)
	if err != nil {
		return nil, err
	}
	if c.countries, err = maxminddb.OpenBytes(data); err != nil {
		return nil, fmt.Errorf("%s is not a database in MaxMind's format (.mmdb): %w", geoIP, err)
	}
	if !hasCountries(c.countries) {
		return nil, fmt.Errorf("%s has no country codes; use a country or city database", geoIP)
	}
	return c, nil
}

// hasCountries looks at the start of a database, which may be one of networks' owners, say.
func hasCountries(db *maxminddb.Reader) bool {
	left := 100_000
	for record := range db.Networks() {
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

// countryIn reads the layouts of MaxMind and DB-IP, of IPinfo and others, and of IPinfo's older files.
func countryIn(record maxminddb.Result) string {
	var code string
	if record.DecodePath(&code, "country", "iso_code") != nil || code == "" {
		_ = record.DecodePath(&code, "country_code")
	}
	if code == "" {
		_ = record.DecodePath(&code, "country")
	}
	return countryCode(code)
}

// Classify returns the visitor. Its text may share memory with the clues.
func (c *Classifier) Classify(clues *Clues) Visitor {
	a := c.agents.get(clues.UserAgent)
	var identity Identity
	address := clues.Address.As16()
	copy(identity[:], address[:])
	copy(identity[len(address):], a.digest[:])
	if a.bot {
		return Visitor{Identity: identity, Bot: true, Previews: a.previews}
	}
	source := referrerHost(clues.Referrer)
	if source == "" {
		source = cmp.Or(utmSource(clues.Query), a.app, Direct)
	}
	return Visitor{Identity: identity, InApp: a.app != "", Values: tally.Values{
		tally.Source:  source,
		tally.Country: c.Country(clues),
		tally.Device:  a.device,
		tally.Browser: a.browser,
		tally.System:  a.system,
	}}
}

func referrerHost(referrer string) string {
	_, host, _ := strings.Cut(referrer, "://")
	for i := range len(host) {
		switch c := host[i]; {
		case c == '/' || c == '?' || c == '#':
			return lowerHost(host[:i])
		case c <= ' ' || c > '~':
			return ""
		}
	}
	return lowerHost(host)
}

// lowerHost drops the user and port, and returns "" for what cannot be a host.
func lowerHost(authority string) string {
	host := authority[strings.LastIndexByte(authority, '@')+1:]
	if colon := strings.LastIndexByte(host, ':'); colon >= 0 && !strings.HasSuffix(host, "]") {
		host = host[:colon]
	}
	if len(host) > maxSource || strings.ContainsFunc(host, outsideHosts) {
		return ""
	}
	return strings.ToLower(strings.TrimSuffix(host, "."))
}

func outsideHosts(r rune) bool {
	letter := 'a' <= r|0x20 && r|0x20 <= 'z'
	return !letter && r != '.' && r != '-' && (r < '0' || r > ':') && r != '_' && r != '[' && r != ']'
}

func utmSource(query string) string {
	for pair := range strings.SplitSeq(query, "&") {
		value, found := strings.CutPrefix(pair, "utm_source=")
		if !found {
			continue
		}
		if decoded, err := url.QueryUnescape(value); err == nil {
			value = decoded
		}
		value = strings.ToValidUTF8(value[:min(len(value), maxSource)], "")
		return strings.TrimSpace(strings.Map(func(r rune) rune {
			if unicode.IsControl(r) {
				return -1
			}
			return r
		}, value))
	}
	return ""
}

// Country returns the code of the country that a visit is from, or Unknown.
func (c *Classifier) Country(clues *Clues) string {
	if code := countryCode(clues.Country); code != "" {
		return code
	}
	if c.countries == nil || !clues.Address.IsValid() {
		return Unknown
	}
	return cmp.Or(countryIn(c.countries.Lookup(clues.Address)), Unknown)
}

// countryCode returns "" for anything but two letters, and for the XX and ZZ
// that proxies send when they do not know.
func countryCode(text string) string {
	if len(text) != 2 {
		return ""
	}
	code := strings.ToUpper(text)
	if len(code) != 2 || code == "XX" || code == "ZZ" || strings.Trim(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "" {
		return ""
	}
	return code
}
