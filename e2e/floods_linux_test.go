package e2e

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

var floodScale = flag.Int("floods", 1, "make the floods this many times larger, to measure them")

// peakMemory returns the most that the server has had resident, in MB.
func (s *server) peakMemory() int {
	s.t.Helper()
	size, err := s.process.PeakMemory()
	must(s.t, err)
	return int(size / 1e6)
}

// withstand fails if a visit to a cached link fails during flood, or if memory
// grows by more than most MB.
func (s *server) withstand(most int, flood func()) {
	s.t.Helper()
	l := s.create(aliased("hot"))
	s.wantRedirect(l.Code, l.LongURL)
	before, began, ended := s.peakMemory(), time.Now(), make(chan struct{})
	var waits []time.Duration
	failure := make(chan error, 1)
	go func() {
		for pace := time.Tick(5 * time.Millisecond); ; {
			sent := time.Now()
			err := errors.Join(s.main.follows(l), s.public.follows(l))
			waits = append(waits, time.Since(sent))
			select {
			case <-pace:
				if err == nil {
					continue
				}
			case <-ended:
			}
			failure <- err
			return
		}
	}()
	func() {
		defer close(ended)
		flood()
	}()
	must(s.t, <-failure)
	after := s.peakMemory()
	slices.Sort(waits)
	s.t.Logf("in %.1f s memory went from %d to %d MB; %d pairs of redirects took %v (median), %v (p99)",
		time.Since(began).Seconds(), before, after, len(waits), waits[len(waits)/2], waits[len(waits)*99/100])
	if after-before > most {
		s.t.Errorf("memory grew by %d MB, want at most %d", after-before, most)
	}
}

// flood sends n requests from some clients, and fails on a status not allowed.
func (s *server) flood(clients, n int, nth func(i int) (visitor, request), allowed ...int) {
	s.t.Helper()
	transport := &http.Transport{MaxIdleConnsPerHost: clients}
	defer transport.CloseIdleConnections()
	var next atomic.Int64
	together(s.t, clients, func(int) error {
		for i := int(next.Add(1)); i <= n; i = int(next.Add(1)) {
			v, r := nth(i)
			if resp, err := (endpoint{transport, v.address}).send(r); err != nil || !slices.Contains(allowed, resp.status) {
				return errors.Join(err, fmt.Errorf("request %d gave %v", i, resp))
			}
		}
		return nil
	})
}

func TestFloodOfSlowClientsIsCutOff(t *testing.T) {
	t.Parallel()
	s, clients := startServer(t), 400**floodScale
	unfinished := []string{
		"",
		"GET /hot HTTP/1.1\r\nHost: a\r\nPadding: " + strings.Repeat("a", 60_000),
		"POST /hot HTTP/1.1\r\nHost: a\r\nContent-Length: 8000\r\n\r\npassword=",
	}
	s.withstand(50+clients/5, func() {
		connections := make([]net.Conn, clients)
		for i := range connections {
			c, err := s.listeners()[i%2].dial(t.Context())
			must(t, err)
			defer c.Close()
			must(t, c.SetDeadline(time.Now().Add(patience)))
			_, err = io.WriteString(c, unfinished[i%3])
			must(t, err)
			connections[i] = c
		}
		for i, c := range connections {
			if _, err := io.Copy(io.Discard, c); errors.Is(err, os.ErrDeadlineExceeded) {
				t.Fatalf("the server still waits for %.30q", unfinished[i%3])
			}
		}
	})
}

func TestFloodOfWrongPasswordsLeavesRedirectsFlowing(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--trusted-proxies", "127.0.0.1")
	s.createLimited(limitedLink{newLink: aliased("door"), Password: "right"})
	s.withstand(400, func() {
		s.flood(300, 2000**floodScale, func(i int) (visitor, request) {
			return s.listeners()[i%2], s.main.form("door", "password", "wrong").from(nthAddress(i))
		}, http.StatusOK, http.StatusTooManyRequests)
	})
}

func TestFloodOfNewAddressesLeavesRedirectsFlowing(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--trusted-proxies", "127.0.0.1", "--miss-rate", "5/h")
	s.withstand(150, func() {
		s.flood(16, 20_000**floodScale, func(i int) (visitor, request) {
			if i%2 == 0 {
				return s.main, s.withKey("wrong").request(http.MethodGet, "/links", "").from(nthAddress(i))
			}
			return s.public, s.public.request(http.MethodGet, fmt.Sprint("guess", i)).from(nthAddress(i))
		}, http.StatusUnauthorized, http.StatusNotFound)
	})
}

func TestFloodOfEmptyRowsIsRefusedBeforeItIsDecoded(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.withstand(200, func() {
		for _, kind := range []string{"links", "bans"} {
			body := `{"` + kind + `":[` + strings.Repeat("{},", 5_500_000) + "{}]}"
			s.wantCallRefused(http.MethodPost, "/"+kind+"/batch", body, http.StatusRequestEntityTooLarge, "too-large")
		}
	})
}
