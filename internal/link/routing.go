package link

import (
	"encoding/json"
	"iter"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"
	"unsafe"
)

// MaxSettings is the most bytes that a link's Settings take as JSON. Only rules and
// a fallback can reach it. It leaves room for the other options in MySQL's 64 KiB.
const MaxSettings = 60 << 10

// Routing is the options by which a link answers some visits otherwise than with its
// LongURL. Copies of a link share it, so it is replaced whole and never changed in place.
type Routing struct {
	Rules         Rules     `json:"rules,omitempty"`
	FallbackURL   string    `json:"fallback,omitempty"`
	StartsAt      time.Time `json:"starts,omitzero"`
	OpenInBrowser bool      `json:"browser,omitempty"`
	Card          Card      `json:"card,omitzero"`
	ClickIDParam  string    `json:"clickID,omitempty"`
}

// Routes returns the link's routing, which is zero if it has none.
func (o *Options) Routes() Routing {
	if o.Routing == nil {
		return Routing{}
	}
	return *o.Routing
}

// Destinations yields every place that the link can send a visitor to: its LongURL,
// those of its rules, and its fallback. One can come more than once.
func (l *Link) Destinations() iter.Seq[string] {
	return func(yield func(string) bool) {
		if !yield(l.LongURL) || l.Routing == nil {
			return
		}
		for i := range l.Routing.Rules {
			if !yield(l.Routing.Rules[i].LongURL) {
				return
			}
		}
		if l.Routing.FallbackURL != "" {
			yield(l.Routing.FallbackURL)
		}
	}
}

// OtherDestinations returns each destination that is not the LongURL, once.
func (l *Link) OtherDestinations() []string {
	var others []string
	for destination := range l.Destinations() {
		if destination != l.LongURL && !slices.Contains(others, destination) {
			others = append(others, destination)
		}
	}
	return others
}

// SameRoutes reports whether two links have the same rules and fallback.
func SameRoutes(a, b *Options) bool {
	if a.Routing == b.Routing {
		return true
	}
	x, y := a.Routes(), b.Routes()
	return x.FallbackURL == y.FallbackURL && reflect.DeepEqual(x.Rules, y.Rules)
}

// Scheduled reports whether the link's start, and not its owner, keeps it from working at now.
func (o *Options) Scheduled(now time.Time) bool {
	return o.hasStart() && !o.Disabled && now.Before(o.Routing.StartsAt)
}

func (o *Options) hasStart() bool { return o.Routing != nil && !o.Routing.StartsAt.IsZero() }

// Lapsed reports whether the link is not yet started, expired or used up, which is
// when a fallback applies. The caller must rule out a ban.
func (l *Link) Lapsed(now time.Time) bool {
	status := l.Status(now, false)
	return status == StatusExpired || status == StatusUsedUp || l.Scheduled(now)
}

// Size returns about how many bytes of memory the routing holds. r may be nil.
func (r *Routing) Size() int {
	if r == nil {
		return 0
	}
	card := len(r.Card.Title) + len(r.Card.Description) + len(r.Card.Image)
	return int(unsafe.Sizeof(*r)) + len(r.FallbackURL) + len(r.ClickIDParam) + card + r.Rules.size()
}

// IsRouted reports whether a link with these settings has Routing.
func (s *Settings) IsRouted() bool {
	return len(s.Rules) > 0 || s.FallbackURL != "" || !s.StartsAt.IsZero() || s.OpenInBrowser || s.Card != Card{} ||
		s.ClickIDParam != ""
}

// SetRouting gives s the routing that an edit would give to a link that has none.
func (s *Settings) SetRouting(edit *Edit) {
	s.Rules = edit.Rules.Value
	s.FallbackURL = edit.FallbackURL.Value
	s.StartsAt = edit.StartsAt.Value
	s.OpenInBrowser = edit.OpenInBrowser != nil && *edit.OpenInBrowser
	s.Card = edit.Card.Value
	s.ClickIDParam = edit.ClickIDParam.Value
}

var parameterName = regexp.MustCompile(`^[\w.-]{0,64}$`)

// applyRouting is the part of Apply that concerns Routing.
func (l *Link) applyRouting(edit *Edit) (err error) {
	routing := l.Routes()
	if edit.Rules.Set {
		if routing.Rules, err = edit.Rules.Value.Clean(); err != nil {
			return err
		}
	}
	if edit.FallbackURL.Set {
		routing.FallbackURL = edit.FallbackURL.Value
	}
	if edit.StartsAt.Set {
		if routing.StartsAt, err = cleanTime("startsAt", edit.StartsAt.Value); err != nil {
			return err
		}
	}
	if edit.OpenInBrowser != nil {
		routing.OpenInBrowser = *edit.OpenInBrowser
	}
	if edit.Card.Set {
		if routing.Card, err = edit.Card.Value.clean(); err != nil {
			return err
		}
	}
	if edit.ClickIDParam.Set {
		routing.ClickIDParam = strings.TrimSpace(edit.ClickIDParam.Value)
		if !parameterName.MatchString(routing.ClickIDParam) {
			return errBadClickIDParam.New().In("clickIDParam")
		}
	}
	l.Routing = nil
	if !routing.isZero() {
		l.Routing = new(routing)
	}
	return nil
}

func (r *Routing) isZero() bool {
	return r.Rules == nil && r.FallbackURL == "" && r.StartsAt.IsZero() && !r.OpenInBrowser && r.Card == Card{} &&
		r.ClickIDParam == ""
}

func cleanTime(field string, at time.Time) (time.Time, error) {
	if !at.IsZero() && (at.Year() < 1971 || at.Year() > 9000) {
		return time.Time{}, errTimeOutOfRange.New(field).In(field)
	}
	return at.UTC().Truncate(time.Microsecond), nil
}

// checkRouting is the part of checkTogether for a link that has Routing.
func (l *Link) checkRouting() error {
	if l.hasStart() && !l.ExpiresAt.IsZero() && !l.Routing.StartsAt.Before(l.ExpiresAt) {
		return errStartNotBeforeExpiry.New().In("startsAt")
	}
	data, err := json.Marshal(l.Settings())
	if err == nil && len(data) > MaxSettings {
		return errSettingsTooLarge.New(MaxSettings >> 10).In("rules")
	}
	return err
}
