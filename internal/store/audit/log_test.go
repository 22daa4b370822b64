package audit

import (
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"duan/internal/store/sqlstore"
)

func TestFailedSignInsPushNoOtherActOutOfTheLog(t *testing.T) {
	db, err := sqlstore.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "duan.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	now := time.Unix(1_800_000_000, 0)
	log := NewLog(db, slog.New(slog.DiscardHandler), func() time.Time { return now })
	log.events.keep = 2
	for _, action := range []string{"ban.add", FailedSignIn, FailedSignIn, FailedSignIn} {
		now = now.Add(time.Second)
		log.Note(t.Context(), Entry{Action: action})
	}
	if err := log.Trim(t.Context()); err != nil {
		t.Fatal(err)
	}
	page, err := log.Page(t.Context(), "", MaxPage)
	if err != nil || len(page.Entries) != 3 || page.Entries[2].Action != "ban.add" {
		t.Errorf("the log has %+v (%v)", page.Entries, err)
	}
}
