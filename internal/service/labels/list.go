package labels

import (
	"context"
	"encoding/base64"
	"slices"
	"strings"
	"unicode/utf8"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/store"
)

const (
	// MaxPage is the most labels in a page.
	MaxPage = 1000
	// linksSampled is how many links are read to see whether a label is in use.
	linksSampled = 10
)

// Label is a tag or a channel.
type Label struct {
	Name string `json:"name"`
}

// Query asks for a page of labels.
type Query struct {
	Kind Kind
	// Prefix is how they start, in any case.
	Prefix string
	// Team, if set, is the team whose links have them.
	Team   string
	Cursor string
	Limit  int
}

// Page is labels in order, regardless of case. It can be short and still have a Next.
type Page struct {
	Labels []Label
	Next   string
}

// Service lists labels. It is safe for concurrent use.
type Service struct {
	store    store.Store
	accounts *accounts.Accounts
}

// NewService returns the service of a store.
func NewService(s store.Store, accounts *accounts.Accounts) *Service {
	return &Service{store: s, accounts: accounts}
}

// List returns labels of the links that the actor sees.
func (s *Service) List(ctx context.Context, actor accounts.Actor, q Query) (Page, error) {
	if err := actor.May(accounts.Read); err != nil {
		return Page{}, err
	}
	if q.Limit < 1 || q.Limit > MaxPage {
		return Page{}, fault.BadLimit(MaxPage)
	}
	start, err := link.CleanText("q", q.Prefix, link.MaxLabel)
	if err != nil {
		return Page{}, err
	}
	owners, err := s.accounts.Visible(ctx, actor, link.Whose{Team: q.Team})
	if err != nil {
		return Page{}, err
	}
	after, err := base64.RawURLEncoding.DecodeString(q.Cursor)
	if err != nil || !utf8.Valid(after) {
		return Page{}, fault.BadCursor()
	}
	var records []store.Record
	for _, owner := range owners.Each() {
		prefix := label{kind: q.Kind, owner: owner, name: start}.prefix()
		more, err := s.read(ctx, prefix, string(after), q.Limit+1)
		if err != nil {
			return Page{}, err
		}
		records = append(records, more...)
		slices.SortFunc(records, func(a, b store.Record) int { return strings.Compare(a.Name, b.Name) })
		records = slices.CompactFunc(records, func(a, b store.Record) bool { return a.Name == b.Name })
		records = records[:min(len(records), q.Limit+1)]
	}

	var page Page
	if len(records) > q.Limit {
		records = records[:q.Limit]
		page.Next = base64.RawURLEncoding.EncodeToString([]byte(records[q.Limit-1].Name))
	}
	page.Labels, err = s.inUse(ctx, owners, q.Kind, records)
	return page, err
}

// read returns records whose names have a prefix, with that taken off.
func (s *Service) read(ctx context.Context, prefix, after string, limit int) ([]store.Record, error) {
	if len(prefix)+len(after) > 512 {
		return nil, fault.BadCursor()
	}
	records, err := store.ListWithPrefix(ctx, s.store, prefix, store.RecordQuery{Kind: store.KindLabel, After: prefix + after, Limit: limit})
	for i := range records {
		records[i].Name = records[i].Name[len(prefix):]
	}
	return records, err
}

// inUse returns the labels among records, less those that the owners' links are
// seen to have no longer.
func (s *Service) inUse(ctx context.Context, owners accounts.Owners, kind Kind, records []store.Record) ([]Label, error) {
	labels := []Label{}
	for _, r := range records {
		stored, err := store.Decode[record](r)
		if err != nil {
			return nil, err
		}
		query := store.Query{Tag: stored.Name, Limit: linksSampled}
		if kind == Channel {
			query = store.Query{Channel: stored.Name, Limit: linksSampled}
		}
		rows, err := s.store.List(ctx, query)
		if err != nil {
			return nil, err
		}
		visible := func(row *store.Row) bool { return owners.Has(row.Owner) && !row.Deleted }
		if len(rows) == linksSampled || slices.ContainsFunc(rows, visible) {
			labels = append(labels, Label(stored))
		}
	}
	return labels, nil
}
