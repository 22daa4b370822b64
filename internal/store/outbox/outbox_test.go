package outbox

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"duan/internal/link"
	"duan/internal/node/codes"
	"duan/internal/store"
	"duan/internal/store/sequence"
	"duan/internal/store/sqlstore"
)

// unreachable refuses every insert.
type unreachable struct{ store.Links }

func (unreachable) Insert(context.Context, []*store.Row) ([]bool, error) {
	return nil, errors.New("no answer")
}

func TestAnotherNodeQueuesWhatACrashLeftAndNothingThatDidNotHappen(t *testing.T) {
	ctx, now := t.Context(), time.Unix(1_800_000_000, 0)
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	db, err := sqlstore.OpenSQLite(ctx, filepath.Join(t.TempDir(), "duan.db"))
	check(err)
	defer db.Close()
	secret, err := codes.LoadSecret(ctx, db)
	check(err)
	keys := codes.NewKeys(secret)
	config := Config{Store: db, IDOf: keys.ID, Awaited: func(Type) bool { return true }, Now: func() time.Time { return now }}
	row := func(code string) []*store.Row {
		now = now.Add(time.Microsecond)
		l := link.Link{Ref: link.Ref{Code: code}, LongURL: "https://example.com/", Owner: 1, CreatedAt: now.UTC()}
		return []*store.Row{{Link: l, ID: keys.ID(l.Ref)}}
	}

	crashed, made := New(config), row("made")
	_, err = crashed.Announcing(db).Insert(ctx, made)
	check(err)
	_, err = crashed.Announcing(db).Insert(ctx, row("made")) // The code is taken.
	check(err)
	_, err = crashed.Announcing(db).UpdateMany(ctx, []store.Revision{{Old: made[0], New: made[0]}})
	check(err)
	slow := row("slow")
	_, _ = crashed.Announcing(unreachable{}).Insert(ctx, slow)
	_, _ = crashed.Announcing(unreachable{}).Insert(ctx, row("never"))

	other := New(config)
	wantAfter := func(wait time.Duration, eventType Type, want ...string) {
		t.Helper()
		now = now.Add(wait)
		check(other.Recover(ctx))
		var got []string
		check(other.Queue(eventType).Walk(ctx, 0, func(e sequence.Entry[NoNote]) (bool, error) {
			events, err := EventsOf(e)
			for _, event := range events {
				got = append(got, event.Code)
			}
			return true, err
		}))
		if !slices.Equal(got, want) {
			t.Errorf("%s is queued for %q, want %q", eventType, got, want)
		}
	}
	wantAfter(2*ownTime, LinkCreated, "made")
	wantAfter(0, LinkChanged, "made")
	_, err = db.Insert(ctx, slow)
	check(err)
	wantAfter(writeTime, LinkCreated, "made", "slow")
	if left, _ := db.ListRecords(ctx, store.RecordQuery{Kind: store.KindIntent, Limit: 1}); len(left) > 0 {
		t.Errorf("an intent is left: %s", left[0].Body)
	}
}
