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
	store store.Store
}

// NewService returns the service of a store.
func NewService(s store.Store) *Service { return &Service{store: s} }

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
	prefix := label{kind: q.Kind, owner: actor.Owners(), name: start}.prefix()
	after, err := base64.RawURLEncoding.DecodeString(q.Cursor)
	if err != nil || !utf8.Valid(after) || len(prefix)+len(after) > 512 {
		return Page{}, fault.BadCursor()
	}
	records, err := s.store.ListRecords(ctx, store.RecordQuery{Kind: store.KindLabel, After: prefix + string(after), Limit: q.Limit + 1})
	if err != nil {
		return Page{}, err
	}
	records = slices.DeleteFunc(records, func(r store.Record) bool { return !strings.HasPrefix(r.Name, prefix) })

	var page Page
	if len(records) > q.Limit {
		records = records[:q.Limit]
		last := strings.TrimPrefix(records[q.Limit-1].Name, prefix)
		page.Next = base64.RawURLEncoding.EncodeToString([]byte(last))
	}
	page.Labels, err = s.inUse(ctx, actor, q.Kind, records)
	return page, err
}

// inUse returns the labels among records, less those that the actor's links are
// seen to have no longer.
func (s *Service) inUse(ctx context.Context, actor accounts.Actor, kind Kind, records []store.Record) ([]Label, error) {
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
		visible := func(row *store.Row) bool { return actor.Sees(row.Owner) && !row.Deleted }
		if len(rows) == linksSampled || slices.ContainsFunc(rows, visible) {
			labels = append(labels, Label(stored))
		}
	}
	return labels, nil
}
