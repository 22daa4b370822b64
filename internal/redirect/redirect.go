package redirect

import (
	"context"
	"errors"
	"log/slog"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"duan/internal/cache"
	"duan/internal/clicks"
	"duan/internal/guard"
	"duan/internal/link"
	"duan/internal/store"
)

// Statuses are those that a visit can be answered with.
var Statuses = []int{200, 301, 302, 303, 307, 308, 404, 405, 410, 429, 503}

// Config is what a Service is made from.
type Config struct {
	Site       *link.Site
	Cache      *cache.Links
	Store      store.Links
	Clicks     *clicks.Recorder
	Classifier *clicks.Classifier
	Proxies    guard.Proxies
	// CountryHeader is in canonical form, or empty.
	CountryHeader string
	// Mistyped reports whether a code that no link has fails its check character.
	Mistyped func(code string) bool
	// HomeURL is where the site's root leads.
	HomeURL string
	Log     *slog.Logger
	Now     func() time.Time
}

// Service answers visits. It is safe for concurrent use.
type Service struct {
	Config
	answered  [600]atomic.Int64
	complaint rate.Sometimes
}

// New returns a Service.
func New(config Config) *Service {
	return &Service{Config: config, complaint: rate.Sometimes{Interval: 5 * time.Second}}
}

// Answered returns how many visits have been answered with a status.
func (s *Service) Answered(status int) int64 { return s.answered[status].Load() }

// Serve answers a visit.
func (s *Service) Serve(ctx context.Context, v *Visit) Answer {
	answer := s.route(ctx, v)
	s.answered[answer.Status].Add(1)
	return answer
}

var notFound = Answer{Status: 404, Page: PageNotFound}

func (s *Service) route(ctx context.Context, v *Visit) Answer {
	if v.Method != "GET" && v.Method != "HEAD" {
		return Answer{Status: 405, Page: PageBadMethod}
	}
	rest, under := strings.CutPrefix(v.Path, s.Site.Path())
	switch {
	case v.Path == "/robots.txt", under && rest == "/robots.txt":
		return Answer{Status: 200, Page: PageRobots}
	case under && (rest == "" || rest == "/") && s.HomeURL != "":
		return Answer{Status: 302, Location: s.HomeURL}
	case !under || !strings.HasPrefix(rest, "/"):
		return notFound
	}
	ref := link.Ref{Domain: s.Site.DomainOf(v.Host), Code: rest[1:]}
	if strings.IndexByte(ref.Code, '%') >= 0 {
		var err error
		if ref.Code, err = url.PathUnescape(ref.Code); err != nil {
			return notFound
		}
	}
	entry, err := s.lookUp(ctx, ref)
	if errors.Is(err, store.ErrNotFound) {
		if s.Mistyped(link.TrimCode(ref.Code)) {
			return Answer{Status: 404, Page: PageMistyped}
		}
		return notFound
	} else if err != nil {
		return s.unavailable(err)
	}
	return s.follow(v, entry)
}

func (s *Service) unavailable(err error) Answer {
	s.complaint.Do(func() { s.Log.Error("visits that need the store get 503", "error", err) })
	return Answer{Status: 503, Page: PageUnavailable, RetryAfter: 2 * time.Second}
}

func (s *Service) follow(v *Visit, entry *cache.Entry) Answer {
	if entry.Status(s.Now(), false) != link.StatusActive {
		return Answer{Status: 410, Page: PageGone}
	}
	answer := Answer{Status: entry.RedirectStatus(), Location: entry.LongURL}
	answer.Permanent = link.IsPermanent(answer.Status)
	if entry.ForwardQuery && v.Query != "" {
		answer.Location = link.WithQuery(entry.LongURL, v.Query)
	}
	if v.Method != "HEAD" && !v.Prefetch {
		visitor := s.classify(v)
		s.Clicks.Record(&entry.Row, &visitor)
	}
	return answer
}

func (s *Service) classify(v *Visit) clicks.Visitor {
	clues := clicks.Clues{UserAgent: v.UserAgent, Referrer: v.Referrer, Query: v.Query, Address: s.Proxies.Client(v.Peer, v.ForwardedFor)}
	if v.Country != "" && s.Proxies.Trusts(v.Peer) {
		clues.Country = v.Country
	}
	return s.Classifier.Classify(&clues)
}
