package campaigns

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"duan/internal/link"
	"duan/internal/node/changelog"
	"duan/internal/service/accounts"
	"duan/internal/store"
	"duan/internal/store/audit"
	"duan/internal/store/sqlstore"
)

var admin = accounts.Actor{ID: accounts.AdminID, Role: accounts.Admin, Scope: accounts.Full}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// countingStore counts the parts of campaigns that are read.
type countingStore struct {
	Store
	parts int
}

func (c *countingStore) CampaignParts(ctx context.Context, q store.PartQuery) ([]store.CampaignPart, error) {
	parts, err := c.Store.CampaignParts(ctx, q)
	c.parts += len(parts)
	return parts, err
}

// handedOver returns a service in which each of some users had a link in one campaign,
// and left it to the next. The last is called heir.
func handedOver(t testing.TB, users int) (*Service, *countingStore) {
	db, err := sqlstore.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "duan.db"))
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	log := audit.NewLog(db, slog.New(slog.DiscardHandler), time.Now)
	all, err := accounts.Open(t.Context(), accounts.Config{Records: db, Feed: changelog.NewFeed(), Audit: log, Now: time.Now})
	must(t, err)
	for i := range users {
		name := fmt.Sprint("user", i)
		if i == users-1 {
			name = "heir"
		}
		user, err := all.AddUser(t.Context(), admin, accounts.NewUser{Name: name})
		must(t, err)
		row := &store.Row{ID: store.ID("\x02" + name)}
		row.Code, row.LongURL, row.Owner, row.CreatedAt, row.Campaign = name, "https://example.com/", user.ID, time.Unix(1, 0), "spring"
		_, err = db.Insert(t.Context(), []*store.Row{row})
		must(t, err)
		if i > 0 {
			must(t, all.RemoveUser(t.Context(), admin, fmt.Sprint("user", i-1), name))
		}
	}
	counting := &countingStore{Store: db}
	return New(counting, all, nil), counting
}

func TestACampaignInManyPiecesIsPutTogetherOnce(t *testing.T) {
	const users = 30
	s, counting := handedOver(t, users)
	page, err := s.List(t.Context(), admin, Query{Whose: link.Whose{Owner: "heir"}, Cursor: "", Limit: 10})
	must(t, err)
	if len(page.Campaigns) != 1 || page.Campaigns[0].Links != users || counting.parts > 2*users {
		t.Errorf("reading %d parts gave %+v", counting.parts, page)
	}
}

func BenchmarkListAfterHandovers(b *testing.B) {
	for _, users := range []int{100, 1000} {
		b.Run(fmt.Sprint(users), func(b *testing.B) {
			s, _ := handedOver(b, users)
			for b.Loop() {
				_, err := s.List(b.Context(), admin, Query{Whose: link.Whose{Owner: "heir"}, Cursor: "", Limit: 10})
				must(b, err)
			}
		})
	}
}
