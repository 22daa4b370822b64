package keys

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/store"
)

// maxPage is the most keys in a page.
const maxPage = 1000

// KeyQuery selects keys. With neither Limit nor Cursor, it selects them all.
type KeyQuery struct {
	User   string `query:"user" doc:"A name or an id. By default an admin gets everyone's keys, and a member their own."`
	Limit  int    `query:"limit" minimum:"1" maximum:"1000" doc:"Without this or a cursor, every key is listed."`
	Cursor string `query:"cursor" doc:"The next of the page before."`
}

// keyPlace is a key's place in a list, which is by age and then by id.
type keyPlace struct {
	created int64
	id      string
}

func (k Key) place() keyPlace { return keyPlace{k.CreatedAt.UnixNano(), k.ID} }

func (p keyPlace) compare(other keyPlace) int {
	return cmp.Or(cmp.Compare(p.created, other.created), cmp.Compare(p.id, other.id))
}

func (p keyPlace) cursor() string { return strconv.FormatInt(p.created, 10) + "." + p.id }

func parseKeyCursor(cursor string) (keyPlace, error) {
	if cursor == "" {
		return keyPlace{}, nil
	}
	number, id, _ := strings.Cut(cursor, ".")
	created, err := strconv.ParseInt(number, 10, 64)
	if err != nil || id == "" {
		return keyPlace{}, fault.BadCursor()
	}
	return keyPlace{created, id}, nil
}

// List returns keys, oldest first, and the cursor of the next page if there is one.
func (s *Service) List(ctx context.Context, actor accounts.Actor, query KeyQuery) (keys []Key, next string, err error) {
	user, err := s.accounts.ActFor(ctx, actor, query.User)
	if err != nil {
		return nil, "", err
	}
	if query.Limit < 0 || query.Limit > maxPage {
		return nil, "", fault.BadLimit(maxPage)
	}
	after, err := parseKeyCursor(query.Cursor)
	if err != nil {
		return nil, "", err
	}
	paged := query.Limit > 0 || query.Cursor != ""
	limit := cmp.Or(query.Limit, maxPage)

	switch {
	case query.User != "" || actor.Role != accounts.Admin:
		keys, err = s.readKeysOf(ctx, user.ID)
	case paged:
		return s.readKeyPage(ctx, after, limit)
	default:
		keys, err = s.readAllKeys(ctx)
	}
	slices.SortFunc(keys, func(x, y Key) int { return x.place().compare(y.place()) })
	keys = slices.DeleteFunc(keys, func(k Key) bool { return k.place().compare(after) <= 0 })
	if paged && len(keys) > limit {
		return keys[:limit], keys[limit-1].place().cursor(), err
	}
	return keys, "", err
}

func (s *Service) readKeysOf(ctx context.Context, user link.Owner) ([]Key, error) {
	ids, err := s.keyIDs(ctx, user)
	if err != nil {
		return nil, err
	}
	return s.readKeys(ctx, ids)
}

func (s *Service) readAllKeys(ctx context.Context) ([]Key, error) {
	keys := []Key{}
	err := store.Each(ctx, s.records, store.KindKey, func(id string, k keyRecord) {
		keys = append(keys, s.showWithUse(id, k))
	})
	return keys, err
}

// readKeyPage takes the order from memory, since the store has keys by id alone.
func (s *Service) readKeyPage(ctx context.Context, after keyPlace, limit int) (keys []Key, next string, err error) {
	var places []keyPlace
	for id, live := range s.liveKeys() {
		place := keyPlace{live.created.UnixNano(), id}
		if place.compare(after) > 0 {
			places = append(places, place)
		}
	}
	slices.SortFunc(places, keyPlace.compare)
	if len(places) > limit {
		places = places[:limit]
		next = places[limit-1].cursor()
	}
	ids := make([]string, len(places))
	for i, place := range places {
		ids[i] = place.id
	}
	keys, err = s.readKeys(ctx, ids)
	return keys, next, err
}

// readKeys returns those of the named keys that exist.
func (s *Service) readKeys(ctx context.Context, ids []string) ([]Key, error) {
	records, err := s.keyRecords(ctx, ids)
	if err != nil {
		return nil, err
	}
	keys := []Key{}
	for i, record := range records {
		if record.Version == 0 {
			continue
		}
		k, err := store.Decode[keyRecord](record)
		if err != nil {
			return nil, err
		}
		keys = append(keys, s.showWithUse(ids[i], k))
	}
	return keys, nil
}

// showWithUse adds a use on this node that the store has yet to be told of.
func (s *Service) showWithUse(id string, k keyRecord) Key {
	if live := s.liveKey(id); live != nil && live.used.Load() > max(k.LastUsedAt.Unix(), 0) {
		k.LastUsedAt = time.Unix(live.used.Load(), 0).UTC()
	}
	return s.show(id, k)
}

func (s *Service) liveKey(id string) *liveKey {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.byID[id]
}
