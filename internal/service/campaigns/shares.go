package campaigns

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/service/links"
	"duan/internal/service/stats"
	"duan/internal/store"
	"duan/internal/store/audit"
)

const (
	// MaxShares is the most shares of one owner's links, and the most in a page.
	MaxShares = 1000
	// SharePath is where a share is seen, below the base path.
	SharePath = "/-/shared/"
)

// Target is what a share shows: a link or a campaign.
type Target struct {
	Code     string `json:"code,omitempty"`
	Domain   string `json:"domain,omitempty" doc:"The link's domain, if it is not the default."`
	Campaign string `json:"campaign,omitempty"`
}

func (t Target) ref() link.Ref { return link.Ref{Domain: t.Domain, Code: t.Code} }

// ShareRequest is a new share as someone asks for it.
type ShareRequest struct {
	Target
	Owner     string    `json:"owner,omitempty" doc:"Whose campaign it is, for an admin."`
	Team      string    `json:"team,omitempty" doc:"The team whose campaign it is."`
	ExpiresAt time.Time `json:"expiresAt,omitzero" required:"false" doc:"When the page stops. By default, never."`
	Revenue   bool      `json:"revenue,omitempty" doc:"The page also shows conversions and revenue."`
}

// Share is a page of sums, as its owner sees it.
type Share struct {
	ID  string `json:"id"`
	URL string `json:"url" doc:"Whoever has this can see the sums."`
	Target
	Owner     string    `json:"owner"`
	CreatedAt time.Time `json:"createdAt"`
	ExpiresAt time.Time `json:"expiresAt,omitzero" required:"false"`
	Revenue   bool      `json:"revenue,omitempty"`
}

// ShareList is a page of shares, by owner and then oldest first.
type ShareList struct {
	Shares []Share `json:"shares" nullable:"false"`
	Next   string  `json:"next,omitempty"`
}

// shareRecord is a share as it is stored. Its name is its id, which starts with its owner's.
type shareRecord struct {
	Target
	// Owner has the links, and Maker may be an admin.
	Owner     link.Owner `json:"owner"`
	Maker     link.Owner `json:"maker"`
	Secret    string     `json:"secret"`
	CreatedAt time.Time  `json:"created"`
	ExpiresAt time.Time  `json:"expires,omitzero"`
	Revenue   bool       `json:"revenue,omitempty"`
	// Joined is when the maker was put in the team that has the links, if they were.
	Joined time.Time `json:"joined,omitzero"`
}

func (r *shareRecord) expired(now time.Time) bool {
	return !r.ExpiresAt.IsZero() && !now.Before(r.ExpiresAt)
}

// idPrefix returns how the ids of an owner's shares start. Owner 0 is every owner.
func idPrefix(owner link.Owner) string {
	if owner == 0 {
		return ""
	}
	return strconv.FormatInt(int64(owner), 10) + "-"
}

// SharesConfig is what a Shares is made from.
type SharesConfig struct {
	Records   store.Records
	Accounts  *accounts.Accounts
	Links     *links.Service
	Campaigns *Service
	Stats     *stats.Service
	Audit     *audit.Log
	Now       func() time.Time
}

// Shares lets people with no account see the sums of one link or one campaign, at an address
// that cannot be guessed. It is safe for concurrent use.
type Shares struct {
	records   store.Records
	accounts  *accounts.Accounts
	links     *links.Service
	campaigns *Service
	stats     *stats.Service
	audit     *audit.Log
	now       func() time.Time
}

// NewShares returns the service.
func NewShares(config SharesConfig) *Shares {
	return &Shares{
		records:   config.Records,
		accounts:  config.Accounts,
		links:     config.Links,
		campaigns: config.Campaigns,
		stats:     config.Stats,
		audit:     config.Audit,
		now:       config.Now,
	}
}

// Add makes a share.
func (s *Shares) Add(ctx context.Context, actor accounts.Actor, request ShareRequest) (Share, error) {
	if err := actor.May(accounts.Full); err != nil {
		return Share{}, err
	}
	now := s.now().UTC()
	r := shareRecord{Maker: actor.ID, Secret: rand.Text(), CreatedAt: now, ExpiresAt: request.ExpiresAt.UTC(), Revenue: request.Revenue}
	if r.expired(now) || r.ExpiresAt.Year() > 9000 {
		return Share{}, errShareExpiryPast.New().In("expiresAt")
	}
	if err := s.findTarget(ctx, actor, request, &r); err != nil {
		return Share{}, err
	}
	if err := actor.MayChange(r.Owner); err != nil {
		return Share{}, err
	}
	r.Joined = s.accounts.Joined(r.Maker, r.Owner)
	existing, err := s.list(ctx, accounts.Owners{r.Owner}, "", MaxShares-1)
	if err != nil {
		return Share{}, err
	}
	if existing.Next != "" {
		return Share{}, errTooManyShares.New(MaxShares)
	}
	id := fmt.Sprintf("%s%x%.4s", idPrefix(r.Owner), now.UnixMicro(), strings.ToLower(rand.Text()))
	stored, err := store.Encode(store.KindShare, id, r)
	if err != nil {
		return Share{}, err
	}
	if err := s.records.PutRecord(ctx, stored); err != nil {
		return Share{}, err
	}
	s.note(ctx, actor, "share.add", &r)
	return s.view(id, &r), nil
}

// findTarget sets r's target and owner to what the request names.
func (s *Shares) findTarget(ctx context.Context, actor accounts.Actor, request ShareRequest, r *shareRecord) error {
	switch {
	case request.Code != "" && request.Campaign == "" && request.Owner == "" && request.Team == "":
		row, err := s.links.Find(ctx, actor, request.ref())
		if err != nil {
			return err
		}
		r.Target, r.Owner = Target{Code: row.Code, Domain: row.Domain}, s.accounts.Holder(row.Owner).ID
		return nil
	case request.Campaign != "" && request.Code == "" && request.Domain == "":
		campaign, err := s.campaigns.Get(ctx, actor, link.Whose{Owner: request.Owner, Team: request.Team}, request.Campaign)
		r.Target, r.Owner = Target{Campaign: campaign.Name}, campaign.OwnerID()
		return err
	}
	return errShareNeedsOneTarget.New()
}

func (s *Shares) note(ctx context.Context, actor accounts.Actor, action string, r *shareRecord) {
	s.audit.Note(ctx, audit.Entry{User: actor.Name, Action: action, Target: r.Code + r.Campaign, Detail: s.accounts.Name(r.Owner)})
}

func (s *Shares) view(id string, r *shareRecord) Share {
	return Share{
		ID:        id,
		URL:       s.accounts.DashboardURL() + SharePath + id + "-" + r.Secret,
		Target:    r.Target,
		Owner:     s.accounts.Holder(r.Owner).Name,
		CreatedAt: r.CreatedAt,
		Revenue:   r.Revenue,
		ExpiresAt: r.ExpiresAt,
	}
}

// List returns a page of the shares that the actor sees, or of one owner's or team's. It
// needs an editor's full key, since an address goes on working once a key is revoked.
func (s *Shares) List(ctx context.Context, actor accounts.Actor, whose link.Whose, cursor string, limit int) (ShareList, error) {
	if err := actor.May(accounts.Full); err != nil {
		return ShareList{}, err
	}
	if limit < 1 || limit > MaxShares {
		return ShareList{}, fault.BadLimit(MaxShares)
	}
	if cursor != "" && !idForm.MatchString(cursor) {
		return ShareList{}, fault.BadCursor()
	}
	visible, err := s.accounts.Visible(ctx, actor, whose)
	if err != nil {
		return ShareList{}, err
	}
	if err := actor.MayChange(visible.Each()[0]); err != nil {
		return ShareList{}, err
	}
	return s.list(ctx, visible, cursor, limit)
}

var idForm = regexp.MustCompile(`^[0-9]{1,19}-[0-9a-z]{1,24}$`)

func (s *Shares) list(ctx context.Context, owners accounts.Owners, after string, limit int) (ShareList, error) {
	var stored []store.Record
	query := store.RecordQuery{Kind: store.KindShare, After: after, Limit: limit + 1}
	for _, owner := range owners.Each() {
		more, err := store.ListWithPrefix(ctx, s.records, idPrefix(owner), query)
		if err != nil {
			return ShareList{}, err
		}
		stored = append(stored, more...)
		slices.SortFunc(stored, func(a, b store.Record) int { return strings.Compare(a.Name, b.Name) })
		stored = stored[:min(len(stored), limit+1)]
	}
	list := ShareList{Shares: []Share{}}
	for i, one := range stored {
		if i == limit {
			list.Next = stored[i-1].Name
			break
		}
		r, err := store.Decode[shareRecord](one)
		if err != nil {
			return ShareList{}, err
		}
		if s.isOpen(&r) {
			list.Shares = append(list.Shares, s.view(one.Name, &r))
		}
	}
	return list, nil
}

func (s *Shares) load(ctx context.Context, id string) (shareRecord, error) {
	if !idForm.MatchString(id) {
		return shareRecord{}, errNoSuchShare.New()
	}
	r, err := store.Load[shareRecord](ctx, s.records, store.KindShare, id)
	if errors.Is(err, store.ErrNotFound) {
		return shareRecord{}, errNoSuchShare.New()
	}
	return r, err
}

// Remove ends a share.
func (s *Shares) Remove(ctx context.Context, actor accounts.Actor, id string) error {
	if err := actor.May(accounts.Full); err != nil {
		return err
	}
	r, err := s.load(ctx, id)
	if err != nil {
		return err
	}
	if !actor.Sees(r.Owner) {
		return errNoSuchShare.New()
	}
	if err := actor.MayChange(r.Owner); err != nil {
		return err
	}
	if err := s.records.DeleteRecords(ctx, store.KindShare, id); err != nil {
		return err
	}
	s.note(ctx, actor, "share.remove", &r)
	return nil
}

// Trim removes the shares that have ended. It spares new ones, since this node may
// not yet have heard of their makers.
func (s *Shares) Trim(ctx context.Context) error {
	return store.Prune(ctx, s.records, store.KindShare, func(stored store.Record) bool {
		r, err := store.Decode[shareRecord](stored)
		return err == nil && (r.expired(s.now()) || !s.isOpen(&r) && s.now().Sub(r.CreatedAt) > time.Hour)
	})
}
