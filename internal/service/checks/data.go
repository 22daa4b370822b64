package checks

import (
	"context"
	"math"
	"time"

	"github.com/dustin/go-humanize"

	"duan/internal/lib/diskspace"
)

const (
	// week is how old a backup that was made by hand may be, and how long a local store may go without one.
	week = 7 * day
	// backupGrace is the time that a scheduled backup may take.
	backupGrace = time.Hour
	minFreeDisk = 500e6
)

// checkStore is given the outcome of a write.
func checkStore(err error) Check {
	if err != nil {
		return failed(noteStoreDown.New(err.Error()))
	}
	return passed(noteStoreWorks.New())
}

func (s *Service) checkBackups(ctx context.Context) Check {
	if !s.config.Store.Exclusive() {
		return passed(noteBackupsUnseen.New())
	}
	if s.config.Schedule != nil {
		return s.checkSchedule(s.config.Schedule)
	}
	last, err := lastDownload(ctx, s.config.Store)
	now := s.config.Now()
	switch {
	case err != nil:
		return failed(noteNeedsStore.New())
	case now.Sub(last) < week:
		return passed(noteBackupMade.New(minute(last)))
	case !last.IsZero():
		return failed(noteBackupOld.New(minute(last)))
	case s.isLocal() && now.Sub(s.config.Created) < week:
		return passed(noteBackupsNotYetNeeded.New())
	}
	return failed(noteNoBackup.New())
}

func (s *Service) checkSchedule(schedule Schedule) Check {
	last := time.Unix(schedule.Last(), 0)
	err := schedule.Failure()
	switch {
	case err != nil:
		return failed(noteBackupFailed.New(err.Error()))
	case schedule.Last() == 0:
		return passed(noteFirstBackup.New())
	case s.config.Now().Sub(last) > schedule.Every()+backupGrace:
		return failed(noteBackupOld.New(minute(last)))
	}
	return passed(noteBackupMade.New(minute(last)))
}

func (s *Service) checkDisk() Check {
	least := int64(math.MaxInt64)
	for _, folder := range s.config.Folders {
		free := diskspace.Free(folder)
		if free < minFreeDisk {
			return failed(noteDiskLow.New(folder, size(free)))
		}
		least = min(least, free)
	}
	return passed(noteDiskFine.New(size(least)))
}

func (s *Service) checkClicks() Check {
	health := s.config.Clicks()
	switch {
	case s.config.Now().Sub(health.LostAt) < day:
		return failed(noteClicksLost.New(health.Lost, minute(health.LostAt)))
	case health.Failure != nil:
		return failed(noteClicksWait.New(size(health.Backlog), health.Failure.Error()))
	case health.Backlog > health.Room/2:
		return failed(noteClicksPileUp.New(size(health.Backlog)))
	}
	return passed(noteClicksFine.New())
}

func size(bytes int64) string { return humanize.Bytes(uint64(bytes)) }
