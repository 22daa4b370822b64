package links

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"duan/internal/link"
	"duan/internal/store"
	"duan/internal/store/sqlstore"
)

// Links are stored before, during and after the index is built, out of order and
// with equal times, and some are edited.
func TestASearchSkipsMostLinksAndNoneThatMatch(t *testing.T) {
	ctx := t.Context()
	db, err := sqlstore.OpenSQLite(ctx, filepath.Join(t.TempDir(), "duan.db"))
	must(t, err)
	defer db.Close()
	random := rand.New(rand.NewPCG(1, 2))
	var all []*store.Row
	add := func(to store.Store, n int, second func() int) {
		rows := make([]*store.Row, n)
		for i := range rows {
			code := fmt.Sprint("c", len(all)+i)
			rows[i] = &store.Row{ID: store.ID("\x02" + code), Link: link.Link{
				Ref: link.Ref{Code: code}, Owner: 1, CreatedAt: time.Unix(int64(second()), 0).UTC(),
				LongURL: fmt.Sprintf("https://example.com/%%E5%%8C%%97%%E4%%BA%%AC/%x", random.Uint32()),
			}}
		}
		_, err := to.Insert(ctx, rows)
		must(t, err)
		all = append(all, rows...)
	}
	past := func() int { return 1000 + random.IntN(50) }
	add(db, 5*blockLinks, past)
	x := indexForSearch(db, slog.New(slog.DiscardHandler))
	defer x.halt()
	for range 20 {
		add(x, 10, past)
	}
	<-x.stopped
	add(x, 3*blockLinks, func() int { return 2000 + len(all) + random.IntN(3000) })
	add(x, 10, func() int { return 1 })
	for _, row := range []*store.Row{all[3], all[len(all)-1]} {
		row.Title = "上海 Needle"
		must(t, x.Update(ctx, row))
	}

	search := func(word string) (found []store.ID, read int) {
		query := store.Query{Limit: 100}
		for {
			var finished bool
			if query.After, finished = x.blocks.skip(query.After, []string{word}); finished {
				return found, read
			}
			rows, err := db.List(ctx, query)
			must(t, err)
			if len(rows) == 0 {
				return found, read
			}
			for _, row := range rows {
				if strings.Contains(searchText(&row.Link), word) {
					found = append(found, row.ID)
				}
			}
			read += len(rows)
			query.After = rows[len(rows)-1].Position()
		}
	}
	for word, want := range map[string]int{"上海": 2, "needle": 2, "北京": len(all), "absent": 0} {
		found, read := search(word)
		if len(found) != want || want <= 2 && read > len(all)/2 {
			t.Errorf("%q gave %d links, want %d, and read %d of %d", word, len(found), want, read, len(all))
		}
	}
	for range 30 {
		row := all[random.IntN(len(all))]
		word := row.LongURL[strings.LastIndexByte(row.LongURL, '/'):]
		if found, _ := search(word); !slices.Contains(found, row.ID) {
			t.Errorf("%q does not find %s", word, row.Code)
		}
	}
}
