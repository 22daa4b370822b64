package campaigns

import (
	"cmp"
	"context"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/store"
)

// Order is how a list of campaigns is sorted. All but ByName put the greatest first.
type Order string

// The orders. ByName is by owner, and then by name.
const (
	ByName      Order = "name"
	ByCreated   Order = "createdAt"
	ByLastClick Order = "lastClickAt"
	ByLinks     Order = "links"
	ByClicks    Order = "clicks"
	ByRate      Order = "rate"
)

var orders = map[Order]func(a, b Campaign) int{
	ByCreated:   func(a, b Campaign) int { return b.CreatedAt.Compare(a.CreatedAt) },
	ByLastClick: func(a, b Campaign) int { return b.LastClickAt.Compare(a.LastClickAt) },
	ByLinks:     func(a, b Campaign) int { return cmp.Compare(b.Links, a.Links) },
	ByClicks:    func(a, b Campaign) int { return cmp.Compare(b.Clicks, a.Clicks) },
	ByRate:      func(a, b Campaign) int { return cmp.Compare(b.ClickedLinks*a.Links, a.ClickedLinks*b.Links) },
}

// maxSorted is the most campaigns that can be searched, or sorted by other than their names.
const maxSorted = 10_000

// Query asks for a page of campaigns.
type Query struct {
	link.Whose
	// Search is words that the name must hold, in any case.
	Search string
	// Order is ByName if it is empty.
	Order  Order
	Cursor string
	Limit  int
}

// List returns a page of the campaigns that the actor sees, or of one owner's or team's.
func (s *Service) List(ctx context.Context, actor accounts.Actor, q Query) (Page, error) {
	if err := actor.May(accounts.Read); err != nil {
		return Page{}, err
	}
	if q.Limit < 1 || q.Limit > MaxPage {
		return Page{}, fault.BadLimit(MaxPage)
	}
	q.Order = cmp.Or(q.Order, ByName)
	if q.Order != ByName && orders[q.Order] == nil {
		return Page{}, errBadOrder.New().In("order")
	}
	owners, err := s.accounts.Visible(ctx, actor, q.Whose)
	if err != nil {
		return Page{}, err
	}
	list := s.listSorted
	if q.Order == ByName && q.Search == "" {
		list = s.listByName
	}
	page, err := list(ctx, owners, q)
	if err != nil {
		return Page{}, err
	}
	return page, s.addMissingTimes(ctx, page.Campaigns)
}

func (s *Service) addMissingTimes(ctx context.Context, campaigns []Campaign) error {
	for i := range campaigns {
		if !campaigns[i].CreatedAt.IsZero() {
			continue
		}
		if err := s.addTimes(ctx, &campaigns[i]); err != nil {
			return err
		}
	}
	return nil
}

// listByName follows the store's own order.
func (s *Service) listByName(ctx context.Context, owners accounts.Owners, q Query) (Page, error) {
	after, err := readCursor(q.Cursor)
	if err != nil {
		return Page{}, err
	}
	found, err := s.read(ctx, owners, store.PartQuery{After: after}, q.Limit+1)
	if len(found) > q.Limit {
		return Page{Campaigns: found[:q.Limit], Next: cursorAfter(&found[q.Limit-1])}, err
	}
	return Page{Campaigns: found}, err
}

// listSorted reads all the campaigns for each page. Its cursor is how many to skip.
func (s *Service) listSorted(ctx context.Context, owners accounts.Owners, q Query) (Page, error) {
	skip, err := strconv.Atoi(cmp.Or(q.Cursor, "0"))
	if err != nil || skip < 0 {
		return Page{}, fault.BadCursor()
	}
	all, err := s.read(ctx, owners, store.PartQuery{}, maxSorted+1)
	if err != nil {
		return Page{}, err
	}
	if len(all) > maxSorted {
		return Page{}, errTooManyToSort.New(maxSorted)
	}
	for word := range strings.FieldsSeq(link.Fold(q.Search)) {
		all = slices.DeleteFunc(all, func(c Campaign) bool { return !strings.Contains(link.Fold(c.Name), word) })
	}
	if q.Order == ByCreated || q.Order == ByLastClick {
		if err := s.addMissingTimes(ctx, all); err != nil {
			return Page{}, err
		}
	}
	if q.Order != ByName {
		slices.SortStableFunc(all, orders[q.Order])
	}
	rest := all[min(skip, len(all)):]
	if len(rest) > q.Limit {
		return Page{Campaigns: rest[:q.Limit], Next: strconv.Itoa(skip + q.Limit)}, nil
	}
	return Page{Campaigns: rest}, nil
}

func cursorAfter(c *Campaign) string {
	return base64.RawURLEncoding.EncodeToString([]byte(strconv.FormatInt(int64(c.first), 10) + "/" + c.Name))
}

func readCursor(cursor string) (store.PartPlace, error) {
	if cursor == "" {
		return store.PartPlace{}, nil
	}
	data, err := base64.RawURLEncoding.DecodeString(cursor)
	if err != nil || !utf8.Valid(data) {
		return store.PartPlace{}, fault.BadCursor()
	}
	id, name, _ := strings.Cut(string(data), "/")
	owner, err := strconv.ParseUint(id, 10, 63)
	if err != nil {
		return store.PartPlace{}, fault.BadCursor()
	}
	return store.PartPlace{Owner: link.Owner(owner), Name: name, Channel: store.PastChannels}, nil
}

// IsTooManyToSort reports whether a list can be had only by name.
func IsTooManyToSort(err error) bool { return errTooManyToSort.Is(err) }
