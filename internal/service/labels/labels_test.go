package labels

import (
	"errors"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"duan/internal/link"
	"duan/internal/node/changelog"
	"duan/internal/service/accounts"
	"duan/internal/store"
	"duan/internal/store/backfill"
	"duan/internal/store/sqlstore"
)

func TestTheBackfillFindsTheLabelsOfOlderLinks(t *testing.T) {
	db, err := sqlstore.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "duan.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	longest := strings.Repeat("𐐀", link.MaxLabel)
	row := &store.Row{ID: "\x02a", Link: link.Link{
		Ref: link.Ref{Code: "a"}, LongURL: "https://example.com/", Owner: 7, CreatedAt: time.Unix(1, 0),
		Options: link.Options{Tags: []string{longest}},
	}}
	if _, err := db.Insert(t.Context(), []*store.Row{row}); err != nil {
		t.Fatal(err)
	}
	runner := backfill.NewRunner(db, []backfill.Backfill{Backfill}, slog.New(slog.DiscardHandler), time.Now)
	if err := runner.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	owner := accounts.Actor{ID: 7, Role: accounts.Member, Scope: accounts.Read}
	users, err := accounts.Open(t.Context(), accounts.Config{Records: db, Feed: changelog.NewFeed(), Now: time.Now})
	if err != nil {
		t.Fatal(err)
	}
	page, err := NewService(db, users).List(t.Context(), owner, Query{Kind: Tag, Prefix: "𐐨", Limit: 10})
	if err != nil || !slices.Equal(page.Labels, []Label{{Name: longest}}) {
		t.Errorf("got %v, %v", page, err)
	}
}

func TestATagThatWasLostBeforeTheUpgradeIsSweptToo(t *testing.T) {
	db, err := sqlstore.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "duan.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	feed := changelog.NewFeed()
	tracker := Track(db, feed)
	defer tracker.Stop()
	var lost []label
	for owner := range link.Owner(10) {
		lost = append(lost, label{kind: Tag, owner: owner, name: "lost"})
	}
	runner := backfill.NewRunner(db, []backfill.Backfill{LossBackfill}, slog.New(slog.DiscardHandler), time.Now)
	err = errors.Join(save(t.Context(), db, lost), runner.Run(t.Context()), feed.Follow(t.Context(), changelog.Labels, tracker.Refresh))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := tracker.Sweep(t.Context(), ""); err != nil {
		t.Fatal(err)
	}
	left, err := db.ListRecords(t.Context(), store.RecordQuery{Kind: store.KindLabel, Limit: 10})
	if err != nil || len(left) > 0 {
		t.Errorf("%v are left (%v)", left, err)
	}
}
