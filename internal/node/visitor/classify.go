package visitor

import (
	"cmp"
	"hash/maphash"
	"net"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"duan/internal/lib/clientip"
	"duan/internal/node/geoip"
	"duan/internal/node/networks"
	"duan/internal/store/tally"
)

const agentDigestSize = 8

// Identity tells one visitor from another: it is their address, and a digest of their
// user agent. It is never stored. Only its hash is, which Keys gives.
type Identity [net.IPv6len + agentDigestSize]byte

// Visitor is what is known about who visited.
type Visitor struct {
	Identity Identity
	// Bot is set if the user agent says that it is a program's. Such a visitor may get another answer.
	Bot bool
	// Previews is set for a bot that draws cards, and InApp for a person in an app's built-in browser.
	Previews, InApp bool
	// CountsAs is zero for a person. Otherwise the visit is counted as that kind of bot, whatever its answer.
	CountsAs tally.Bot
	// Values has the visitor's value in each dimension. The rule is left to whoever routes the visit.
	Values tally.Values
	// FellBack is set, also by whoever routes the visit, if it went to the link's fallback.
	FellBack bool
}

// Clues are the parts of a visit that say who is visiting.
type Clues struct {
	UserAgent, Referrer, Query string
	Accept, AcceptLanguage     string
	// Country and Region are what a proxy said, if one did.
	Country, Region string
	Address         netip.Addr
	// Relayed is set if Address is that of a proxy which is not believed, and so says nothing of the visitor.
	Relayed bool
	// Customer tells whose personal link is visited. It is empty for a public link.
	Customer string
	// Pressed is set if the visitor has pressed a button on one of our pages, as only people do.
	Pressed bool
}

// Config is what a Classifier is made from. The zero Config has the defaults.
type Config struct {
	// Places, if not nil, comes before the built-in table of countries.
	Places *geoip.DB
	// Ignored are the networks whose visits are not counted as people's.
	Ignored clientip.Networks
	// NoScanners takes every browser for a person.
	NoScanners bool
	Now        func() time.Time
}

// Classifier turns clues into a Visitor. It is safe for concurrent use.
type Classifier struct {
	config Config
	agents agentCache
	sweeps sweeps
}

// NewClassifier returns a Classifier.
func NewClassifier(config Config) *Classifier {
	if config.Now == nil {
		config.Now = time.Now
	}
	c := &Classifier{config: config}
	c.agents.seed, c.sweeps.seed = maphash.MakeSeed(), maphash.MakeSeed()
	return c
}

// Classify returns the visitor. Its text may share memory with the clues.
func (c *Classifier) Classify(clues *Clues) (who Visitor) {
	a := c.agents.get(clues.UserAgent)
	address := clues.Address.As16()
	copy(who.Identity[:], address[:])
	copy(who.Identity[len(address):], a.digest[:])
	who.Bot = a.bot && !clues.Pressed
	who.Previews, who.InApp = who.Bot && a.previews, a.app != ""

	var network networks.Network
	isPublic := clientip.IsPublic(clues.Address)
	if isPublic {
		network = networks.Of(clues.Address)
	}
	who.Values[tally.Source] = sourceOf(clues, a)
	who.Values[tally.Country], who.Values[tally.Region] = c.placeOf(clues, network)
	who.Values[tally.Device] = cmp.Or(a.device, Unknown)
	who.Values[tally.Browser] = cmp.Or(a.browser, Unknown)
	who.Values[tally.System] = cmp.Or(a.system, Unknown)

	switch {
	case c.config.Ignored.Contains(clues.Address):
		who.CountsAs.Kind = tally.Ignored
	case who.Previews:
		who.CountsAs.Kind = tally.Preview
	case who.Bot:
		who.CountsAs.Kind = tally.Robot
	case isPublic && !clues.Pressed && !c.config.NoScanners:
		if sign := c.signOfScanner(clues, a, network); sign != "" {
			who.CountsAs = tally.Bot{Kind: tally.Scanner, Sign: sign}
		}
	}
	return who
}

func sourceOf(clues *Clues, a *agent) string {
	// After a button, the referrer is our own page.
	if host := referrerHost(clues.Referrer); host != "" && !clues.Pressed {
		return host
	}
	return cmp.Or(utmSource(clues.Query), a.app, Direct)
}

// placeOf prefers a proxy's word to the operator's database, and that to the built-in table.
func (c *Classifier) placeOf(clues *Clues, network networks.Network) (country, region string) {
	place := c.config.Places.PlaceOf(clues.Address)
	country = cmp.Or(geoip.CountryCode(clues.Country), place.Country, network.Country, Unknown)
	if clues.Region != "" {
		return country, regionOfHeader(clues.Region, country)
	}
	if country == place.Country {
		region = cleanValue(place.Region)
	}
	return country, region
}

// regionOfHeader takes a name, which some proxies percent-encode, or a code such as GD. A
// code means nothing without its country, and so becomes CN-GD.
func regionOfHeader(text, country string) string {
	const longestCode = 3
	if decoded, err := url.PathUnescape(text); err == nil {
		text = decoded
	}
	region := cleanValue(text)
	isCode := region != "" && len(region) <= longestCode && strings.Trim(region, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789") == ""
	if isCode && country != Unknown {
		return country + "-" + region
	}
	return region
}
