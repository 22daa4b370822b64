package backup

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func TestAScheduleKeepsItsLastGoodBackupsAcrossRestarts(t *testing.T) {
	folder, now := t.TempDir(), time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	others := []string{"duan-ab-20300101T000000Z.db", "duan-cd-20200101T000000Z.db", "notes.txt"}
	for _, name := range append([]string{".duan-ab-20200101T000000Z.db.1.part"}, others...) {
		if err := os.WriteFile(filepath.Join(folder, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	errBroken := errors.New("broken")
	for _, step := range []struct {
		hours             time.Duration
		copying, checking error
		wantDays          []string
	}{
		{hours: 0, wantDays: []string{"01"}},
		{hours: 12, wantDays: []string{"01"}},
		{hours: 12, wantDays: []string{"01", "02"}},
		{hours: 24, copying: errBroken, wantDays: []string{"01", "02"}},
		{hours: 0, checking: errBroken, wantDays: []string{"01", "02"}},
		{hours: 0, wantDays: []string{"02", "03"}},
	} {
		now = now.Add(step.hours * time.Hour)
		s := NewSchedule(ScheduleConfig{
			Folder: folder, Every: 24 * time.Hour, Keep: 2, StoreID: "ab",
			Copy:  func(context.Context, io.Writer) error { return step.copying },
			Check: func(context.Context, string) error { return step.checking },
			Log:   slog.New(slog.DiscardHandler), Now: func() time.Time { return now },
		})
		fails := step.copying != nil || step.checking != nil
		if err := s.RunIfDue(t.Context()); errors.Is(err, errBroken) != fails || (s.Failures() == 1) != fails {
			t.Errorf("%+v gave %v, and counted %d failures", step, err, s.Failures())
		}

		var got, want []string
		for _, day := range step.wantDays {
			want = append(want, "duan-ab-202701"+day+"T000000Z.db")
		}
		files, _ := os.ReadDir(folder)
		for _, file := range files {
			got = append(got, file.Name())
		}
		if !slices.Equal(got, append(want, others...)) {
			t.Errorf("%+v left %q", step, got)
		}
		if last := time.Unix(s.Last(), 0).UTC(); last.Format("02") != step.wantDays[len(step.wantDays)-1] {
			t.Errorf("after %+v the last good backup is of %v", step, last)
		}
	}
}
