package e2e

import (
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sys/unix"
)

// stall sends the start of a request, and then neither sends nor reads any more.
func (e endpoint) stall(t testing.TB, start string) net.Conn {
	t.Helper()
	conn, err := e.dial(t.Context())
	must(t, err)
	t.Cleanup(func() { conn.Close() })
	_, err = io.WriteString(conn, start)
	must(t, err)
	return conn
}

func (c client) head(method, path string) string {
	return method + " " + c.prefix + path + " HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer " + c.key + "\r\n"
}

func longLinks(from, count int) []newLink {
	links := make([]newLink, count)
	for i := range links {
		links[i].LongURL = example(from+i) + "?" + strings.Repeat("x", 32_000)
	}
	return links
}

func TestAnswersThatNobodyReadsHoldLittleMemoryAndHoldUpNobodyElse(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	greedy := s.addUser("greedy", "member")
	for from := 0; from < 1000; from += 100 {
		greedy.createBatch(longLinks(from, 100))
	}
	first := fetch[page](greedy, "/links?limit=1000")
	if len(first.Links) > 100 || first.Next == "" || len(greedy.list("limit=1000")) != 1000 {
		t.Errorf("the first page has %d links and the cursor %q", len(first.Links), first.Next)
	}
	if lines := strings.Count(greedy.mustCall(http.MethodGet, "/export", "").body, "\n"); lines != 1000 {
		t.Errorf("the export has %d links", lines)
	}
	s.withstand(500, func() {
		var begun atomic.Int64
		for i := range 50 {
			path := []string{"/export", "/links?limit=1000"}[i%2]
			conn := greedy.stall(t, greedy.head(http.MethodGet, path)+"\r\n")
			go func() {
				if _, err := conn.Read(make([]byte, 1)); err == nil {
					begun.Add(1)
				}
			}()
		}
		eventually(t, func() error {
			if begun.Load() < 20 {
				return errors.New("the user's share of memory is not taken yet")
			}
			return nil
		})
		if got := fetch[page](s.client, "/links?limit=1"); len(got.Links) != 1 {
			t.Errorf("another user's list has %d links", len(got.Links))
		}
	})
}

func TestManyLargeQRCodesAtOnceTakeLittleMemory(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.create(aliased("a"))
	s.withstand(60, func() {
		together(t, 6, func(int) error {
			_, err := s.call(http.MethodGet, "/links/a/qr?size=4096", "")
			return err
		})
	})
}

func TestStalledBatchesHoldUpNobodyElse(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	reader := s.withKey(s.addKey("admin", "read").Key)
	for _, c := range []client{reader, s.addUser("greedy", "member")} {
		for range 10 {
			c.stall(t, c.head(http.MethodPost, "/links/batch")+"Content-Length: 16000000\r\n\r\n{")
		}
		fetch[page](s.client, "/links") // by when the server has taken those up
	}
	for _, r := range s.createBatch(longLinks(0, 20)) {
		if r.Error != nil {
			t.Fatal(r.Error)
		}
	}
}

func TestRunningOutOfFileDescriptorsEndsNothing(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	made := s.create(aliased("a"))
	const files = 200
	must(t, unix.Prlimit(s.process.PID(), unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: files, Max: files}, nil))
	for range files + 50 {
		s.public.stall(t, "")
	}
	must(t, s.public.alone().follows(made))
	if s.hasExited() {
		t.Fatal("the server has ended")
	}
}
