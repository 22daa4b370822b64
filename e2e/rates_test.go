package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The rates here are by the hour, so that nothing refills during a test. Package
// guard tests refilling, and the exact edge of the limits that are by the minute.

// wantLimit fails unless the first n requests get status, and ten times as many
// after them get 429. They take turns at the listeners.
func wantLimit(listeners []visitor, n, status int, nth func(i int) request) {
	listeners[0].t.Helper()
	for i := range 11 * n {
		if i == n {
			status = http.StatusTooManyRequests
		}
		listeners[i%len(listeners)].want(nth(i), status)
	}
}

// wantCutOff is wantLimit for a limit that may refill a little during the test.
func wantCutOff(listeners []visitor, n, status int, r request) {
	listeners[0].t.Helper()
	let := 0
	for i := range 10 * n {
		if v := listeners[i%len(listeners)]; i < n {
			v.want(r, status)
		} else if v.do(r).status != http.StatusTooManyRequests {
			let++
		}
	}
	if let > n {
		listeners[0].t.Errorf("%d of %d tries over the limit were let in", let, 9*n)
	}
}

func TestALinksRateIsSharedByAllItsVisitors(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--trusted-proxies", "127.0.0.1")
	l := s.createLimited(limitedLink{newLink: aliased("slow"), VisitRate: "5/h"})
	s.main.want(s.main.request(http.MethodHead, "slow"), http.StatusFound)
	wantLimit(s.listeners(), 5, http.StatusFound, func(i int) request { return s.main.request(http.MethodGet, "slow").from(nthAddress(i)) })
	s.mustCall(http.MethodPatch, "/links/slow", `{"visitRate":null}`)
	s.wantRedirect("slow", l.LongURL)
	s.awaitTotal("slow", total{Clicks: 7})
}

func TestTheCreateRateCountsABatchByItsRows(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--create-rate", "1/h")
	rows := func(n int) []newLink {
		links := make([]newLink, n)
		for i := range links {
			links[i].LongURL = example(fmt.Sprint(n, "/", i))
		}
		return links
	}
	mei := s.addUser("mei", "member")
	mei.createBatch(rows(997))
	mei.wantCallRefused(http.MethodPost, "/links/batch", encode(t, batch{rows(4)}), http.StatusTooManyRequests, "rate-limited")
	secondKey := s.withKey(s.addKey("mei", "create").Key)
	wantLimit([]visitor{s.main}, 3, http.StatusCreated, func(i int) request {
		return secondKey.request(http.MethodPost, "/links", encode(t, newLink{LongURL: example(i)}))
	})
	s.addUser("other", "member").createBatch(rows(1000))
	s.createBatch(rows(1000))
	s.createBatch(rows(2))
}

func TestAMembersConversionsHaveTheCreateRate(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--create-rate", "1/h")
	orders := func(n int, dryRun bool) string {
		list := make([]string, n)
		for i := range list {
			list[i] = fmt.Sprintf(`{"id":"%d","externalID":"c"}`, i)
		}
		return fmt.Sprintf(`{"dryRun":%t,"conversions":[%s]}`, dryRun, strings.Join(list, ","))
	}
	mei := s.addUser("mei", "member")
	send := func(c client, body string, want int) {
		t.Helper()
		if answer, err := c.call(http.MethodPost, "/conversions/batch", body); answer.status != want {
			t.Errorf("%.30s gets %d and %v, want %d", body, answer.status, err, want)
		}
	}
	send(mei, orders(1000, false), http.StatusOK)
	send(mei, orders(1, false), http.StatusTooManyRequests)
	send(mei, orders(1, true), http.StatusOK)
	send(s.client, orders(1000, false), http.StatusOK)
	send(s.client, orders(1000, false), http.StatusOK)
}

func TestTheAnonymousRateIsForEachSubscriber(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--allow-anonymous", "--anonymous-rate", "3/h", "--trusted-proxies", "127.0.0.1")
	create := s.withKey("").request(http.MethodPost, "/data/shorten", "longURL="+example(1))
	for _, format := range []string{"10.0.0.%d, 192.0.2.1", "2001:db8:0:1::%d", "2001:db8:0:2::%d"} {
		wantLimit([]visitor{s.main}, 3, http.StatusOK, func(i int) request { return create.from(fmt.Sprintf(format, i)) })
	}
}

func TestTheMissRateStopsGuessesButNotCachedLinks(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--miss-rate", "5/h", "--trusted-proxies", "none")
	hot, cold := s.create(aliased("hot")), s.create(aliased("cold"))
	s.restart()
	s.wantRedirect(hot.Code, hot.LongURL)
	s.wantStatus("favicon.ico", http.StatusNotFound)
	// No proxy is trusted, so the claimed addresses change nothing.
	wantLimit(s.listeners(), 5, http.StatusNotFound, func(i int) request {
		return s.main.request(http.MethodGet, fmt.Sprint("guess", i)).from(nthAddress(i))
	})
	s.wantStatus(cold.Code, http.StatusTooManyRequests)
	s.wantRedirect(hot.Code, hot.LongURL)
}

func TestGuessesAndReportsAreLimitedAndLeaveNoAddress(t *testing.T) {
	t.Parallel()
	const guesser, neighbour = "192.0.2.77", "192.0.2.78"
	s := startServer(t, "--trusted-proxies", "127.0.0.1")
	l := s.createLimited(limitedLink{newLink: aliased("door"), Password: "right"})
	wantCutOff(s.listeners(), 10, http.StatusOK, s.main.form("door", "password", "wrong").from(guesser))
	s.public.wantLetThrough(s.public.form("door", "password", "right").from(neighbour), l)

	list := s.client.request(http.MethodGet, "/links", "").from(guesser)
	s.main.want(list, http.StatusOK)
	wantCutOff([]visitor{s.main}, 20, http.StatusUnauthorized, s.withKey("wrong").request(http.MethodGet, "/links", "").from(guesser))
	s.main.want(list, http.StatusOK)

	wantLimit(s.listeners(), 10, http.StatusOK, func(int) request { return s.main.form("door+", "reason", "spam").from(guesser) })
	if n := len(s.reports()); n != 10 {
		t.Errorf("%d reports were kept, want 10", n)
	}

	s.stop()
	wantNoText(t, "the log", s.stderr.String(), "192.0.2.")
	files, err := filepath.Glob(filepath.Join(s.data, "duan.db*"))
	must(t, err)
	var stored strings.Builder
	for _, file := range files {
		data, err := os.ReadFile(file)
		must(t, err)
		stored.Write(data)
	}
	wantText(t, "the store", stored.String(), "spam")
	wantNoText(t, "the store", stored.String(), "192.0.2.", s.key, `"right"`)
}
