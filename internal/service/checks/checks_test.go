package checks

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/node/clicks"
	"duan/internal/service/backup"
	"duan/internal/store/sqlstore"
)

// newService returns a new, local node on SQLite, and its clock.
func newService(t *testing.T) (*Service, *time.Time) {
	db, err := sqlstore.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "duan.db"))
	must(t, err)
	t.Cleanup(func() { db.Close() })
	site, err := link.NewSite("http://127.0.0.1:8080")
	must(t, err)
	now := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	return New(Config{Store: db, Site: site, Node: "a", Created: now, Now: func() time.Time { return now }}), &now
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func want(t *testing.T, got Check, ok bool, note fault.Name) {
	t.Helper()
	if got.OK != ok || got.Note.Name() != note {
		t.Errorf("got ok=%v, %q; want ok=%v, %s", got.OK, got.Detail, ok, note)
	}
}

func TestBackupsAreMissedAsTimePasses(t *testing.T) {
	s, now := newService(t)
	want(t, s.checkBackups(t.Context()), true, noteBackupsNotYetNeeded.Name())
	*now = now.Add(week)
	want(t, s.checkBackups(t.Context()), false, noteNoBackup.Name())
	must(t, NoteDownload(t.Context(), s.config.Store, *now))
	want(t, s.checkBackups(t.Context()), true, noteBackupMade.Name())
	*now = now.Add(week)
	want(t, s.checkBackups(t.Context()), false, noteBackupOld.Name())

	folder := t.TempDir()
	must(t, os.WriteFile(filepath.Join(folder, "duan-x-20270115T000000Z.db"), nil, 0o600))
	s.config.Schedule = backup.NewSchedule(backup.ScheduleConfig{Folder: folder, StoreID: "x", Every: day, Now: s.config.Now})
	*now = now.Add(day)
	want(t, s.checkBackups(t.Context()), true, noteBackupMade.Name())
	*now = now.Add(2 * backupGrace)
	want(t, s.checkBackups(t.Context()), false, noteBackupOld.Name())
}

func TestBothNodesSeeThatTheirClocksDiffer(t *testing.T) {
	a, now := newService(t)
	var ahead time.Duration
	b := New(Config{Store: a.config.Store, Node: "b", Now: func() time.Time { return now.Add(ahead) }})
	exchange := func(nodes ...*Service) {
		for range 8 {
			for _, node := range nodes {
				*now = now.Add(ExchangeEvery)
				must(t, node.ExchangeClocks(t.Context()))
			}
		}
	}
	exchange(a, b)
	want(t, a.checkClocks(nil), true, noteClocksAgree.Name())
	want(t, b.checkClocks(nil), true, noteClocksAgree.Name())
	ahead = time.Minute
	exchange(a, b)
	want(t, a.checkClocks(nil), false, noteClocksDiffer.Name())
	want(t, b.checkClocks(nil), false, noteClocksDiffer.Name())
	exchange(a) // b has stopped.
	want(t, a.checkClocks(nil), true, noteOneClock.Name())
	*now = time.Unix(0, 0)
	want(t, a.checkClocks(nil), false, noteClockBeforeStore.Name())
}

func TestClicksThatPileUpAreNamedAndAnOldLossIsNot(t *testing.T) {
	s, now := newService(t)
	health := clicks.Health{Backlog: 60, Room: 100, Lost: 1, LostAt: now.Add(-day)}
	s.config.Clicks = func() clicks.Health { return health }
	want(t, s.checkClicks(), false, noteClicksPileUp.Name())
	health.Backlog = 10
	want(t, s.checkClicks(), true, noteClicksFine.Name())
}
