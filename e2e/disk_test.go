package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"testing"

	"duan/internal/testlab/cluster"
	"duan/internal/testlab/cluster/clustertest"
)

var clickTrouble = regexp.MustCompile(`(?i)(warn|error).*click`)

// startOnSmallDisk starts a server whose data folder is on the disk it returns.
func startOnSmallDisk(t *testing.T, flags ...string) (*server, *cluster.Disk) {
	t.Helper()
	// The disk comes first, so that it is unmounted after the server has gone.
	disk, err := clustertest.Lab(t).Disk(16 << 20)
	clustertest.Check(t, err)
	s := newServer(t, flags...)
	s.useData(filepath.Join(disk.Dir, "data"))
	s.start()
	return s, disk
}

// fill uses up a small disk, and returns a function that gives the room back.
func fill(t *testing.T, disk *cluster.Disk) (free func()) {
	t.Helper()
	must(t, disk.Fill())
	return func() { must(t, disk.Free()) }
}

func TestFullDiskRefusesCreatesServesVisitsAndRecovers(t *testing.T) {
	t.Parallel()
	s, disk := startOnSmallDisk(t)
	cached, cold := s.create(newLink{LongURL: example("cached")}), s.create(newLink{LongURL: example("cold")})
	s.restart()
	s.wantRedirect(cached.Code, cached.LongURL)
	acknowledged, visits := []link{cold}, int64(2)

	free := fill(t, disk)
	// The store's files may have some room left inside them.
	eventually(t, func() error {
		l, _, err := s.tryCreate(newLink{LongURL: example(len(acknowledged))})
		if err != nil {
			return nil
		}
		acknowledged = append(acknowledged, l)
		return errors.New("creates still succeed")
	})
	together(t, crowd, func(client int) error {
		_, resp, err := s.tryCreate(newLink{LongURL: example(-1 - client)})
		if !isProblem(err, http.StatusServiceUnavailable, "unavailable") || resp.header.Get("Retry-After") == "" {
			return fmt.Errorf("a create on a full disk gave %v, want 503 with Retry-After", resp)
		}
		return nil
	})
	// Visits go on until the server has also failed to record some of them.
	eventually(t, func() error {
		s.wantRedirect(cached.Code, cached.LongURL)
		visits += 2
		if !clickTrouble.MatchString(s.stderr.String()) {
			return errors.New("the log says nothing of clicks that could not be saved")
		}
		return nil
	})
	if resp := s.main.do(s.main.request(http.MethodGet, cold.Code)); resp.status != http.StatusFound && resp.status != http.StatusServiceUnavailable {
		t.Errorf("a link that is not cached gave %v", resp)
	}
	s.main.get("-/healthz", http.StatusOK)
	s.main.get("-/readyz", http.StatusOK)

	free()
	eventually(t, func() error {
		l, _, err := s.tryCreate(newLink{LongURL: example("after")})
		if err == nil {
			acknowledged = append(acknowledged, l)
		}
		return err
	})
	s.awaitTotal(cached.Code, total{Clicks: visits})
	s.restart()
	s.wantTotal(cached.Code, total{Clicks: visits})
	checkAll(t, acknowledged, s.public.follows)
}

func TestCrashedServerStartsAgainOnAFullDisk(t *testing.T) {
	t.Parallel()
	s, disk := startOnSmallDisk(t)
	l := s.create(newLink{LongURL: example(1)})
	fill(t, disk)
	s.kill()
	s.start()
	s.wantRedirect(l.Code, l.LongURL)
}

func TestCleanStopDrainsClicksPastAFullJournal(t *testing.T) {
	t.Parallel()
	s, disk := startOnSmallDisk(t, "--store", "sqlite:"+filepath.Join(t.TempDir(), "elsewhere.db"))
	l := s.create(newLink{LongURL: example(1)})
	free := fill(t, disk)
	s.wantRedirect(l.Code, l.LongURL)
	s.stop()
	free()
	s.start()
	s.wantTotal(l.Code, total{Clicks: 2})
}

func TestClicksReachSQLiteOnADiskThatIsNearlyFull(t *testing.T) {
	t.Parallel()
	s, _ := startOnSmallDisk(t)
	l := s.create(newLink{LongURL: example(1)})
	s.awaitTotal(l.Code, total{Clicks: s.burst(l)})
	if segments, _ := filepath.Glob(filepath.Join(s.data, "journal", "*.clicks*")); len(segments) > 0 {
		t.Errorf("the journal took the store's room: %v", segments)
	}
	s.awaitLogged("wait in memory")
}
