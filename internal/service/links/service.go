// Package links makes and changes single links. It holds the rules, permissions among
// them, and acknowledges no link before the store has committed it.
//
// # Creating
//
// A request is checked, looked up by idempotency key and by digest, given a code, and handed
// to the committer. That commits whatever is waiting as one transaction, on no timer, and answers
// each row separately. The store does not say why it refused a row, so the request goes round
// again, and finds the link that won or takes another code. If a commit fails with a permanent
// error, each request commits its own rows again, halving them until the bad ones are alone.
//
// # Reuse
//
// A digest is 8 bytes of a keyed hash of the destination, and 8 of the owner and the other fields.
// The first half finds a destination's links. The whole is unique, and its second half is dropped
// when the link is changed, or when a create finds that the link has stopped. A match is always
// confirmed against the link's own fields.
//
// A link that drops that half gets an idempotency token made from its digest. A request with
// keepEarlier looks for the token first, which is how a spreadsheet finds a link that was edited
// or stopped. A token on every link would do the same, at the cost of a random insert for each.
//
// An idempotency key's link must match the request. So a link's first change stores a hash of its
// first fields, in Options.Origin.
package links

import (
	"context"
	"log/slog"
	"time"

	"github.com/maypok86/otter/v2"

	"duan/internal/lib/password"
	"duan/internal/link"
	"duan/internal/node/banlist"
	"duan/internal/node/cache"
	"duan/internal/node/changelog"
	"duan/internal/node/codes"
	"duan/internal/node/ratelimit"
	"duan/internal/node/sitefiles"
	"duan/internal/service/accounts"
	"duan/internal/service/domains"
	"duan/internal/store"
	"duan/internal/store/audit"
	"duan/internal/store/outbox"
	"duan/internal/store/tally"
)

// Reuse says when the same request gets the same link back.
type Reuse string

// The kinds of reuse.
const (
	ReuseAlways Reuse = "always"
	ReuseRecent Reuse = "recent"
	ReuseNever  Reuse = "never"
)

// Rules are the operator's choices.
type Rules struct {
	Schemes link.Schemes
	// Redirect is the status of new links that name none.
	Redirect int
	Reuse    Reuse
	// Mutable allows changing a destination and deleting a link.
	Mutable bool
}

// Memos remembers which links answered recent requests. See cache.Reuse.
type Memos interface {
	Recall(ctx context.Context, digests []store.Digest) []link.Ref
	Remember(ctx context.Context, memos []cache.Memo)
}

// Config is what a Service is made from.
type Config struct {
	Rules
	Store    store.Store
	Secret   codes.Secret
	Codes    codes.Generator
	Cache    *cache.Links
	Memos    Memos
	Site     *link.Site
	Files    sitefiles.Files
	APIPaths link.APIPaths
	Domains  *domains.Service
	Accounts *accounts.Accounts
	Feed     *changelog.Feed
	Bans     *banlist.Bans
	Limits   *ratelimit.Limits
	Hasher   *password.Hasher
	Audit    *audit.Log
	// Outbox is nil if writes are to cause no events.
	Outbox *outbox.Outbox
	Log    *slog.Logger
	Now    func() time.Time
}

// Service makes, finds, edits and deletes single links. Its exported parts are for the
// packages that work on many. It is safe for concurrent use.
type Service struct {
	*Creator
	*Viewer
	Checker  *Checker
	Writer   *Writer
	Digester *Digester
	Keys     *codes.Keys
	Rules    *Rules
	// Indexed is set if every link can be found by its destination's digest.
	Indexed bool

	store    store.Store
	site     *link.Site
	apiPaths link.APIPaths
	accounts *accounts.Accounts
	bans     *banlist.Bans
	hasher   *password.Hasher
	audit    *audit.Log
	now      func() time.Time
}

// indexRecord remembers that some links were made without a digest.
type indexRecord struct {
	Gaps bool `json:"gaps"`
}

// New starts a Service.
func New(ctx context.Context, c Config) (*Service, error) {
	index, err := store.Modify(ctx, c.Store, store.KindSystem, "destinations", func(r *indexRecord) error {
		if r.Gaps || c.Reuse == ReuseAlways {
			return store.ErrUnchanged
		}
		r.Gaps = true
		return nil
	})
	if err != nil {
		return nil, err
	}
	digester := &Digester{salt: c.Secret.Derive("digest")}
	s := &Service{
		Viewer:   &Viewer{store: c.Store, site: c.Site, bans: c.Bans, accounts: c.Accounts, now: c.Now},
		Checker:  &Checker{rules: &c.Rules, site: c.Site, files: c.Files, apiPaths: c.APIPaths, bans: c.Bans},
		Writer:   startWriter(c, digester),
		Digester: digester,
		Keys:     codes.NewKeys(c.Secret),
		Rules:    &c.Rules,
		Indexed:  !index.Gaps,

		store: c.Store, site: c.Site, apiPaths: c.APIPaths, accounts: c.Accounts,
		bans: c.Bans, hasher: c.Hasher, audit: c.Audit, now: c.Now,
	}
	s.Creator = &Creator{
		rules: s.Rules, checker: s.Checker, viewer: s.Viewer, writer: s.Writer, digester: digester, keys: s.Keys,
		store: c.Store, codes: c.Codes, cache: c.Cache, memos: c.Memos, domains: c.Domains, accounts: c.Accounts,
		bans: c.Bans, limits: c.Limits, hasher: c.Hasher, log: c.Log, now: c.Now,
		inFlight: inFlight{busy: make(map[store.Digest]chan struct{})},
		totals: otter.Must(&otter.Options[store.ID, tally.Total]{
			MaximumSize: 10_000, ExpiryCalculator: otter.ExpiryWriting[store.ID, tally.Total](time.Second),
		}),
	}
	return s, nil
}

// Close waits for the links that are being written.
func (s *Service) Close() {
	s.Writer.committer.stop()
	s.totals.StopAllGoroutines()
}
