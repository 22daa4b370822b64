package e2e

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"
)

// wantHidden fails if an answer gives away a destination on example.com.
func wantHidden(t testing.TB, resp response) {
	t.Helper()
	wantNoText(t, "the answer", fmt.Sprint(resp.header)+resp.body, "example.com")
}

func (v visitor) wantLetThrough(r request, l link) {
	v.t.Helper()
	if got := v.want(r, http.StatusSeeOther).header.Get("Location"); got != l.LongURL {
		v.t.Errorf("the form led to %q, want %q", got, l.LongURL)
	}
}

func TestExactlyMaxVisitsGetThroughAndACrashGivesNoneBack(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	rush := func(code string, visitors int) int64 {
		var through atomic.Int64
		together(t, visitors, func(i int) error {
			v := s.listeners()[i%2]
			resp, err := v.send(v.request(http.MethodGet, code))
			if resp.status == http.StatusFound {
				through.Add(1)
			} else if err == nil && resp.status != http.StatusGone {
				err = fmt.Errorf("a visitor got %v", resp)
			}
			return err
		})
		return through.Load()
	}
	s.createLimited(limitedLink{newLink: aliased("all"), MaxVisits: 20})
	s.createLimited(limitedLink{newLink: aliased("part"), MaxVisits: 20})
	if all, part := rush("all", 200), rush("part", 4); all != 20 || part != 4 {
		t.Errorf("%d of 200 and %d of 4 got through, want 20 and 4", all, part)
	}
	s.kill()
	s.start()
	if all, part := rush("all", 20), rush("part", 200); all != 0 || part != 16 {
		t.Errorf("after the crash %d and %d got through, want 0 and 16", all, part)
	}
	s.wantLinkStatus("all", "used-up")
	s.mustCall(http.MethodPatch, "/links/all", `{"maxVisits":22}`)
	if more := rush("all", 20); more != 2 {
		t.Errorf("raising the limit by 2 let %d through", more)
	}
}

func TestOnlyAPersonUsesUpALinkOrLearnsWhereItGoes(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	for _, v := range s.listeners() {
		l := s.createLimited(limitedLink{newLink: newLink{LongURL: example("once")}, MaxVisits: 1})
		bot, prefetch := v.as(crawler), v.request(http.MethodGet, l.Code)
		prefetch.header.Set("Sec-Purpose", "prefetch")
		for _, r := range []request{
			bot.request(http.MethodGet, l.Code), v.as("curl/8.5.0").request(http.MethodGet, l.Code), v.as("").request(http.MethodGet, l.Code),
			v.request(http.MethodHead, l.Code), v.request(http.MethodGet, l.Code+"+"), v.form(l.Code+"+", "reason", "spam"), prefetch,
		} {
			wantHidden(t, v.want(r, http.StatusOK))
		}
		wantText(t, "the bot's page", bot.get(l.Code, http.StatusOK).body, `<form method="post">`, ">Continue</button>")
		bot.wantLetThrough(bot.request(http.MethodPost, l.Code), l)
		wantHidden(t, v.get(l.Code, http.StatusGone))
		s.awaitTotal(l.Code, total{Clicks: 1})
	}
}

func TestAPasswordGuardsALinkOnBothListeners(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	l := s.createLimited(limitedLink{newLink: aliased("door"), Password: "caf\u00e9 & co", MaxVisits: 3})
	for _, v := range s.listeners() {
		for _, r := range []request{
			v.request(http.MethodGet, "door?password=caf%C3%A9+%26+co"), v.request(http.MethodHead, "door"),
			v.request(http.MethodGet, "door+"), v.form("door", "password", "wrong"), v.request(http.MethodPost, "door"),
		} {
			wantHidden(t, v.want(r, http.StatusOK))
		}
		wantText(t, "the page", v.get("door", http.StatusOK).body, `name="password"`)
		v.wantLetThrough(v.form("door", "password", "cafe\u0301 & co"), l)
	}
	shown := s.mustCall(http.MethodGet, "/links/door", "").body
	wantText(t, "the link", shown, `"hasPassword":true`)
	wantNoText(t, "the link", shown, "argon2", "caf")
	s.shell.run(exitDone, "edit", "door", "--password", "")
	s.public.wantLetThrough(s.public.request(http.MethodPost, "door"), l)
	s.wantStatus("door", http.StatusGone)
}

func TestAnExpiredLinkKeepsItsCodeAndStatistics(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--redirect", "301")
	l := s.createLimited(limitedLink{newLink: aliased("offer"), ExpiresAt: time.Now().Add(time.Hour)})
	s.wantRedirect(l.Code, l.LongURL)
	s.shell.run(exitDone, "edit", "offer", "--expires-at", "2s")
	// HEAD counts nothing, and keeps the link in the cache until it expires there.
	eventually(t, func() error {
		if resp := s.public.do(s.public.request(http.MethodHead, l.Code)); resp.status != http.StatusGone {
			return fmt.Errorf("the link gives %v", resp)
		}
		return nil
	})
	s.wantStatus(l.Code, http.StatusGone)
	s.wantLinkStatus(l.Code, "expired")
	s.awaitTotal(l.Code, total{Clicks: 2})
	s.wantRefused(aliased("offer"), http.StatusConflict, "alias-taken")
	s.shell.run(exitDone, "edit", "offer", "--expires-at", "never")
	s.wantRedirect(l.Code, l.LongURL)

	wantText(t, "the refusal", s.shell.run(exitFailed, "shorten", example(1), "--expires-at", "2001-01-01").stderr, "in the past")
	wantText(t, "the refusal", s.shell.run(exitFailed, "shorten", example(1), "--expires-at", "7d", "--redirect", "308").stderr, "302 or 307")
}
