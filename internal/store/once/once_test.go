package once

import (
	"context"
	"encoding/base64"
	"errors"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"duan/internal/store"
	"duan/internal/store/sqlstore"
)

// fixture is a real store, a clock that the test moves, and a count of acts.
type fixture struct {
	t       *testing.T
	db      store.Store
	elapsed atomic.Int64
	acts    atomic.Int64
}

func newFixture(t *testing.T) *fixture {
	db, err := sqlstore.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "duan.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return &fixture{t: t, db: db}
}

func (f *fixture) now() time.Time { return time.Unix(1_800_000_000, f.elapsed.Load()) }

func (f *fixture) wait(d time.Duration) { f.elapsed.Add(int64(d)) }

// node shares nothing with other nodes but the store.
func (f *fixture) node() *Results { return NewResults(f.db, f.now) }

func (f *fixture) act(context.Context) (string, error) {
	return "secret " + strconv.FormatInt(f.acts.Add(1), 10), nil
}

func (f *fixture) want(key Key, want string) {
	f.t.Helper()
	got, _, err := Do(f.t.Context(), f.node(), key, time.Minute, f.act)
	if got != want || err != nil {
		f.t.Errorf("the form gave %q and %v, want %q", got, err, want)
	}
}

func (f *fixture) records() []store.Record {
	records, err := f.db.ListRecords(f.t.Context(), store.RecordQuery{Kind: store.KindForm, Limit: 100})
	if err != nil {
		f.t.Fatal(err)
	}
	return records
}

func TestManySendingsOnManyNodesActOnce(t *testing.T) {
	f := newFixture(t)
	key := NewToken(f.now()).Key("name=shop")
	var sendings sync.WaitGroup
	for range 20 {
		sendings.Go(func() { f.want(key, "secret 1") })
	}
	sendings.Wait()
}

func TestAnotherTokenOrContentOrALaterTimeActsAgain(t *testing.T) {
	f := newFixture(t)
	token := NewToken(f.now())
	f.want(token.Key("a", "b"), "secret 1")
	f.want(token.Key("ab", ""), "secret 2")
	f.want(NewToken(f.now()).Key("a", "b"), "secret 3")
	f.wait(59 * time.Second)
	f.want(token.Key("a", "b"), "secret 1")
	f.wait(time.Second)
	f.want(token.Key("a", "b"), "secret 4")
	f.want(token.Key("a", "b"), "secret 4")
}

func TestAnActThatFailsCanBeTriedAgain(t *testing.T) {
	f := newFixture(t)
	key, refused := NewToken(f.now()).Key(), errors.New("refused")
	_, _, err := Do(t.Context(), f.node(), key, time.Minute, func(context.Context) (string, error) { return "", refused })
	if !errors.Is(err, refused) {
		t.Errorf("the form gave %v", err)
	}
	f.want(key, "secret 1")
}

func TestAnActOutlivesItsRequest(t *testing.T) {
	f := newFixture(t)
	key := NewToken(f.now()).Key()
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	_, _, _ = Do(ctx, f.node(), key, time.Minute, func(ctx context.Context) (string, error) {
		hangUp()
		return "finished", ctx.Err()
	})
	f.want(key, "finished")
}

func TestAnActThatNeverEndedIsNotRepeated(t *testing.T) {
	f := newFixture(t)
	key := NewToken(f.now()).Key()
	if err := f.node().put(t.Context(), key, 0, claim{Started: f.now(), Expires: f.now().Add(time.Hour)}); err != nil {
		t.Fatal(err)
	}
	f.wait(ActTimeout + time.Second)
	if _, _, err := Do(t.Context(), f.node(), key, time.Hour, f.act); !errResultUnknown.Is(err) || f.acts.Load() > 0 {
		t.Errorf("the repeat gave %v after %d acts", err, f.acts.Load())
	}
}

func TestTheStoreHoldsNeitherTokenNorResult(t *testing.T) {
	f := newFixture(t)
	token := NewToken(f.now())
	f.want(token.Key(), "secret 1")
	record := f.records()[0]
	_, random, _ := strings.Cut(string(token), ".")
	for _, text := range []string{random, "secret", base64.StdEncoding.EncodeToString([]byte(`"secret 1`))} {
		if strings.Contains(record.Name+string(record.Body), text) {
			t.Errorf("the record %s holds %q", record.Body, text)
		}
	}
}

func TestTrimmingLeavesTheNewestResults(t *testing.T) {
	f := newFixture(t)
	token := NewToken(f.now())
	for i := 1; i <= 5; i++ {
		f.wait(20 * time.Second)
		f.want(token.Key(strconv.Itoa(i)), "secret "+strconv.Itoa(i))
	}
	node := f.node()
	for _, c := range []struct{ limit, left int }{{maxResults, 3}, {2, 2}} {
		node.limit = c.limit
		if err := node.Trim(t.Context()); err != nil || len(f.records()) != c.left {
			t.Errorf("a limit of %d left %d results and gave %v", c.limit, len(f.records()), err)
		}
	}
	f.want(token.Key("4"), "secret 4")
}
