package accounts

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/store"
)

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

// Keys returns keys, oldest first, and the cursor of the next page if there is one.
func (a *Accounts) Keys(ctx context.Context, actor Actor, query KeyQuery) (keys []Key, next string, err error) {
	user, err := a.ActFor(ctx, actor, query.User)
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
	case query.User != "" || actor.Role != Admin:
		keys, err = a.readKeysOf(ctx, user.ID)
	case paged:
		return a.readKeyPage(ctx, after, limit)
	default:
		keys, err = a.readAllKeys(ctx)
	}
	slices.SortFunc(keys, func(x, y Key) int { return x.place().compare(y.place()) })
	keys = slices.DeleteFunc(keys, func(k Key) bool { return k.place().compare(after) <= 0 })
	if paged && len(keys) > limit {
		return keys[:limit], keys[limit-1].place().cursor(), err
	}
	return keys, "", err
}

func (a *Accounts) readKeysOf(ctx context.Context, user link.Owner) ([]Key, error) {
	ids, err := a.keyIDs(ctx, user)
	if err != nil {
		return nil, err
	}
	return a.readKeys(ctx, ids)
}

func (a *Accounts) readAllKeys(ctx context.Context) ([]Key, error) {
	keys := []Key{}
	err := store.Each(ctx, a.records, store.KindKey, func(id string, k keyRecord) {
		keys = append(keys, a.showWithUse(id, k))
	})
	return keys, err
}

// readKeyPage takes the order from memory, since the store has keys by id alone.
func (a *Accounts) readKeyPage(ctx context.Context, after keyPlace, limit int) (keys []Key, next string, err error) {
	var places []keyPlace
	for id, live := range a.liveKeys() {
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
	keys, err = a.readKeys(ctx, ids)
	return keys, next, err
}

// readKeys returns those of the named keys that exist.
func (a *Accounts) readKeys(ctx context.Context, ids []string) ([]Key, error) {
	records, err := a.keyRecords(ctx, ids)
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
		keys = append(keys, a.showWithUse(ids[i], k))
	}
	return keys, nil
}

// showWithUse adds a use on this node that the store has yet to be told of.
func (a *Accounts) showWithUse(id string, k keyRecord) Key {
	if live := a.liveKey(id); live != nil && live.used.Load() > max(k.LastUsedAt.Unix(), 0) {
		k.LastUsedAt = time.Unix(live.used.Load(), 0).UTC()
	}
	return a.show(id, k)
}

func (a *Accounts) liveKey(id string) *liveKey {
	a.mu.RLock()
	defer a.mu.RUnlock()
	return a.byID[id]
}
