package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"
	"time"
)

type statistics struct {
	total
	Exact  bool `json:"exact"`
	Series []struct {
		Time   time.Time `json:"time"`
		Clicks int64     `json:"clicks"`
	} `json:"series"`
	Sources        []share `json:"sources"`
	Countries      []share `json:"countries"`
	Devices        []share `json:"devices"`
	Browsers       []share `json:"browsers"`
	Systems        []share `json:"systems"`
	Channels       []share `json:"channels"`
	Regions        []share `json:"regions"`
	BotKinds       []share `json:"botKinds"`
	ScannerReasons []share `json:"scannerReasons"`
}

type share struct {
	Name   string `json:"name"`
	Clicks int64  `json:"clicks"`
}

func (c client) statsOf(code string) statistics {
	c.t.Helper()
	return fetch[statistics](c, linkPath(code)+"/stats")
}

// wantShares compares a breakdown with text such as "[{a 2} {b 1}]".
func wantShares(t testing.TB, got []share, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("got the shares %v, want %s", got, want)
	}
}

// clickWith visits path with more headers, and fails unless it is redirected.
func (v visitor) clickWith(path string, header http.Header) {
	v.t.Helper()
	r := v.request(http.MethodGet, path)
	for name, values := range header {
		r.header[name] = values
	}
	if resp := v.do(r); resp.status != http.StatusFound {
		v.t.Fatalf("%s gave %v", path, resp)
	}
}

func TestPreviewsDoNotInflateStatistics(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	l := s.create(newLink{LongURL: example("news"), Channel: "mail"})
	for _, v := range s.listeners() {
		v.clickWith(l.Code, http.Header{"Referer": {"https://t.co/a"}})
		prefetch := v.request(http.MethodGet, l.Code)
		prefetch.header.Set("Sec-Purpose", "prefetch;prerender")
		v.want(prefetch, http.StatusPreconditionFailed)
		v.do(v.request(http.MethodHead, l.Code))
		for _, bot := range []string{crawler, "WhatsApp/2.25", ""} {
			v.as(bot).get(l.Code, http.StatusFound)
		}
	}
	s.awaitTotal(l.Code, total{Clicks: 2, Bots: 6})
	got := s.statsOf(l.Code)
	var charted int64
	for _, p := range got.Series {
		charted += p.Clicks
	}
	if got.total != (total{Clicks: 2, Bots: 6}) || charted != 2 || len(got.Series) != 30 || !got.Exact {
		t.Errorf("got %+v", got)
	}
	wantShares(t, got.Sources, "[{t.co 2}]")
	wantShares(t, got.Countries, "[{unknown 2}]")
	wantShares(t, got.Devices, "[{desktop 2}]")
	wantShares(t, got.Browsers, "[{Chrome 2}]")
	wantShares(t, got.Systems, "[{Windows 2}]")
	wantShares(t, got.Channels, "[{mail 2}]")
}

func TestStatsCommandComparesChannelsAndWritesSafeCSV(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	mail := s.create(newLink{LongURL: example("sale"), Channel: "mail", Tags: []string{"spring"}, Title: "=HYPERLINK(1)"})
	sms := s.create(newLink{LongURL: example("sale"), Channel: "sms"})
	elsewhere := s.create(newLink{LongURL: example("elsewhere")})
	s.wantStatus(mail.Code+"?utm_source="+url.QueryEscape("=1+1\x1b[2J"), http.StatusFound)
	s.public.get(sms.Code, http.StatusFound)
	s.public.get(elsewhere.Code, http.StatusFound)
	s.restart()
	stats := func(args ...string) string {
		return s.shell.run(exitDone, append([]string{"stats"}, args...)...).stdout
	}

	wantShares(t, decode[statistics](t, stats("--json")).Channels, "[{mail 2} {none 1} {sms 1}]")
	wantShares(t, decode[statistics](t, stats("--json", "--long-url", example("sale"))).Channels, "[{mail 2} {sms 1}]")
	wantShares(t, decode[statistics](t, stats("--json", "--tag", "spring")).Channels, "[{mail 2}]")
	wantShares(t, decode[statistics](t, stats("--json", "--channel", "sms")).Sources, "[{direct 1}]")
	table := stats(mail.Code, "--tz", "Asia/Kathmandu")
	wantText(t, "the table", table, "Clicks: 2, bots: 0", "Visitors: ", "First click: 20", "+05:45", "█", "SOURCES", "100.0%")
	wantNoText(t, "the table", table, "\x1b", "no figure")
	wantText(t, "the ranking", stats("--top", "1"), mail.Code)
	wantNoText(t, "the ranking", stats("--top", "1"), sms.Code)

	for path, printed := range map[string]string{"/stats": stats("--csv"), "/stats/top": stats("--csv", "--top", "10")} {
		resp, err := s.call(http.MethodGet, path+"?format=csv", "")
		must(t, err)
		wantText(t, "the type", resp.header.Get("Content-Type"), "text/csv")
		for _, csv := range []string{printed, resp.body} {
			wantText(t, path, csv, ",'=")
			wantNoText(t, path, csv, ",=")
		}
	}
	for _, args := range [][]string{{mail.Code, "--top", "1"}, {"--csv", "--json"}, {"--top=-1"}, {"--domain", "a.example"}} {
		s.shell.run(exitUsage, append([]string{"stats"}, args...)...)
	}
	wantText(t, "the refusal", s.shell.run(exitFailed, "stats", "--from", "yesterday").stderr, "7d")
}
