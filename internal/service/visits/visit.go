// Package visits turns a visit into an answer. It knows no HTTP library, so
// that every listener behaves alike. It says "no such link" only when the store
// has said so.
//
// Each code has one load in flight, and there is a cap on loads overall. A visitor who joined a
// load that was already under way checks a miss again, since the link may be newer than that load.
//
// Bans are matched at the visit, so one covers a million links without rewriting them. A cached
// link keeps its verdict until the bans change.
//
// A split places a visitor by a hash of their identity and the link's id, under a key from the
// store's secret. The day's key would move everyone at midnight.
package visits

import (
	"net/netip"
	"time"

	"duan/internal/link"
	"duan/internal/node/sitefiles"
)

// Visit is a request from a visitor. Its text may point into a buffer that is
// reused once the visit is answered, so whatever is kept must be copied.
type Visit struct {
	Method string
	Host   string
	// Path and Query are as they were sent, not decoded.
	Path, Query            string
	UserAgent, Referrer    string
	Accept, AcceptLanguage string
	// Peer is who connected. ForwardedFor is every X-Forwarded-For header,
	// joined by commas, and RealIP is X-Real-IP.
	Peer                 netip.Addr
	ForwardedFor, RealIP string
	// Country and Region are the headers that PlaceHeaders names.
	Country, Region string
	// Form is the body of a POST.
	Form    string
	Purpose Purpose
}

// PlaceHeaders names the headers in which a proxy says where a visitor is. Each is in canonical form, or empty.
type PlaceHeaders struct {
	Country, Region string
}

// TokenField is the field of a form that holds its page's once.Token. A form
// that is sent without one works, but acts each time.
const TokenField = "token"

// Purpose is why a browser says that it fetches a link.
type Purpose uint8

// The purposes. Where a request names several, the highest holds.
const (
	// Click is any request that names no other purpose.
	Click Purpose = iota
	// Thumbnail draws a picture of the page.
	Thumbnail
	// Prefetch comes before a click, which the browser then answers by itself.
	Prefetch
)

// Page is something to show in place of a redirect.
type Page string

// The pages.
const (
	PageFile          Page = "file"
	PageNotFound      Page = "not-found"
	PageMistyped      Page = "mistyped"
	PageGone          Page = "gone"
	PageNotYet        Page = "not-yet"
	PageOpenInBrowser Page = "open-in-browser"
	PageCard          Page = "card"
	PageUsedUp        Page = "used-up"
	PageUnavailable   Page = "unavailable"
	PageBadMethod     Page = "bad-method"
	PageTooMany       Page = "too-many"
	PagePassword      Page = "password"
	PageWrongPassword Page = "wrong-password"
	PageTooManyTries  Page = "too-many-tries"
	PageConfirm       Page = "confirm"
	PagePreview       Page = "preview"
	PageReported      Page = "reported"
	PageRobots        Page = "robots"
)

// Answer is a redirect if it has a Location, and otherwise a Page.
type Answer struct {
	Status   int
	Location string
	// Permanent lets browsers and proxies keep the answer for a day.
	Permanent  bool
	RetryAfter time.Duration
	Page       Page
	// File is set for PageFile.
	File *sitefiles.File
	// Preview is set for PagePreview.
	Preview *Preview
	// About is set for PageOpenInBrowser, and for any page that has a card.
	About *About
}

// About is what a page says of its link.
type About struct {
	ShortURL string
	// Card is for the program that fetched the page, or is nil.
	Card *link.Card
	// Destination is set only for PageCard.
	Destination string
}

// Place is one destination of a link. Host is empty if it has none.
type Place struct {
	Destination, Host string
}

// Preview is what the preview page shows.
type Preview struct {
	ShortURL string
	// Place is the link's own destination, and ByRules those that its rules add. Both
	// are empty for a link that hides them.
	Place
	ByRules []Place
	// Fallback is empty if there is none, or if the link hides it while it does not apply.
	Fallback Place
	// FallsBack is set if visitors go to the fallback now.
	FallsBack bool
	// Editable is set if the owner can change the destinations.
	Editable bool
	// SpendsVisit is set if going on uses one of a limited number of visits. That
	// takes a form, which can be sent twice.
	SpendsVisit bool
	// Refused is a report's reason that was not accepted, to be corrected.
	Refused string
}

// CacheControl returns the header of that name.
func (a *Answer) CacheControl() string {
	if a.Permanent {
		return "public, max-age=86400"
	}
	return "private, no-store"
}
