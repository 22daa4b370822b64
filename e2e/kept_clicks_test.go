package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"duan/internal/store/clicklog"
	"duan/internal/store/sqlstore"
	"duan/internal/store/tally"
)

type click struct {
	ID         string    `json:"id"`
	Time       time.Time `json:"time"`
	Code       string    `json:"code"`
	Campaign   string    `json:"campaign"`
	Channel    string    `json:"channel"`
	ExternalID string    `json:"externalID"`
	Bot        bool      `json:"bot"`
	Source     string    `json:"source"`
	Country    string    `json:"country"`
	Device     string    `json:"device"`
	Browser    string    `json:"browser"`
	System     string    `json:"system"`
	Rule       string    `json:"rule"`
}

// feed reads the feed to its end, and returns the cursor to go on from.
func (c client) feed(query string) (clicks []click, next string) {
	c.t.Helper()
	return c.feedAfter(query, "")
}

func (c client) feedAfter(query, cursor string) (clicks []click, next string) {
	c.t.Helper()
	type page struct {
		Clicks []click `json:"clicks"`
		Next   string  `json:"next"`
		More   bool    `json:"more"`
	}
	for p := (page{More: true, Next: cursor}); p.More; {
		p = fetch[page](c, "/clicks?"+query+"&cursor="+p.Next)
		clicks, next = append(clicks, p.Clicks...), p.Next
	}
	return clicks, next
}

func wantClicksOn(t testing.TB, what string, clicks []click, codes ...string) {
	t.Helper()
	var got []string
	for _, c := range clicks {
		got = append(got, c.Code)
	}
	if !slices.Equal(got, codes) {
		t.Errorf("%s has clicks on %q, want %q", what, got, codes)
	}
}

func TestTheFeedGivesEachKeptClickOnceInOrder(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--keep-clicks", "30d", "--trusted-proxies", "127.0.0.1", "--country-header", "X-Country")
	mei := s.addUser("mei", "member")
	mei.create(newLink{LongURL: example(1), Alias: "hers", Channel: "sms", Campaign: "spring", ExternalID: "=1+1"})
	s.create(aliased("his"))
	_, start := s.feed("")
	began := time.Now().Truncate(time.Second)
	s.main.clickWith("hers", http.Header{
		"Referer": {"https://news.example/a"}, "X-Country": {"TW"}, "X-Forwarded-For": {"198.51.100.7"},
	})
	s.main.as(crawler).get("his", http.StatusFound)
	s.main.get("hers", http.StatusFound)
	s.main.want(s.main.request(http.MethodHead, "his"), http.StatusFound)
	s.awaitTotal("hers", total{Clicks: 2})

	all, end := s.feedAfter("limit=2", start)
	wantClicksOn(t, "the feed", all, "hers", "his", "hers")
	first := all[0]
	want := click{
		ID: first.ID, Time: first.Time, Code: "hers", Campaign: "spring", Channel: "sms", ExternalID: "=1+1",
		Source: "news.example", Country: "TW", Device: "desktop", Browser: "Chrome", System: "Windows", Rule: "default",
	}
	if first != want || first.Time.Before(began) || first.Time.After(time.Now()) {
		t.Errorf("the first click is %+v, want %+v", first, want)
	}
	if !all[1].Bot || all[1].Source != "" {
		t.Errorf("the crawler's click is %+v", all[1])
	}
	if all[0].ID == all[2].ID {
		t.Errorf("two clicks have the id %v", all[0].ID)
	}
	at := first.Time.Format(time.RFC3339)
	for query, codes := range map[string][]string{
		"code=his": {"his"}, "campaign=spring": {"hers", "hers"}, "owner=mei&code=his": nil,
		"from=" + at: {"hers", "his", "hers"}, "to=" + at: nil, "from=2999-01-01": nil,
	} {
		got, _ := s.feed(query)
		wantClicksOn(t, query, got, codes...)
	}
	hers, _ := mei.feed("")
	wantClicksOn(t, "a member's feed", hers, "hers", "hers")
	file := s.mustCall(http.MethodGet, "/clicks?format=csv", "").body
	wantText(t, "the file", file, "id,time,code,", ",spring,sms,'=1+1,false,news.example,TW,")
	wantNoText(t, "the file", file, "198.51")
	if got := s.shell.run(exitDone, "clicks", "--csv").stdout; got != file {
		t.Errorf("the command gives\n%s\nand the API\n%s", got, file)
	}
	for _, query := range []string{"cursor=nonsense", "from=yesterday", "domain=go.example"} {
		s.wantCallRefused(http.MethodGet, "/clicks?"+query, "", http.StatusUnprocessableEntity, "invalid-field")
	}

	s.main.get("his", http.StatusFound)
	s.restart()
	later, _ := s.feedAfter("", end)
	wantClicksOn(t, "the next poll", later, "his")
	page := s.signIn("admin").get("link?code=his", http.StatusOK).body
	_, latest, _ := strings.Cut(page, `id="latest-clicks"`)
	if person, bot := strings.Index(latest, "Chrome"), strings.Index(latest, "Bot · "); person < 0 || bot < person {
		t.Errorf("the link's page does not show a person and then a bot:\n%s", latest)
	}
	wantText(t, "the latest clicks", latest, `data-label="Browser">Chrome`)
	s.mustCall(http.MethodPost, "/links/erase", `{"code":"hers"}`)
	rest, _ := s.feed("")
	wantClicksOn(t, "the feed after an erasure", rest, "his", "his")
}

// storedClicks reads a backup of the server, and returns the sources of its single clicks.
func (s *server) storedClicks() (sources []string) {
	path := filepath.Join(s.t.TempDir(), "backup.db")
	s.shell.run(exitDone, "backup", path)
	db, err := sqlstore.ReadSQLite(s.t.Context(), path)
	must(s.t, err)
	defer db.Close()
	must(s.t, clicklog.New(db, time.Now).Walk(s.t.Context(), 0, func(e clicklog.Entry) (bool, error) {
		clicks, err := clicklog.ClicksOf(e)
		for _, c := range clicks {
			if c.Link != "" {
				sources = append(sources, c.Values[tally.Source])
			}
		}
		return true, err
	}))
	return sources
}

func (s *server) awaitStoredClicks(sources ...string) {
	s.t.Helper()
	eventually(s.t, func() error {
		if got := s.storedClicks(); !slices.Equal(got, sources) {
			return fmt.Errorf("the store has clicks from %q, want %q", got, sources)
		}
		return nil
	})
}

func TestKeptClicksLeaveTheStoreWhenErasedOrDue(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--keep-clicks", "30d")
	for _, name := range []string{"erased", "kept"} {
		s.main.clickWith(s.create(aliased(name)).Code, http.Header{"Referer": {"https://" + name + ".example/"}})
	}
	s.awaitTotal("kept", total{Clicks: 1})
	s.mustCall(http.MethodPost, "/links/erase", `{"code":"erased"}`)
	s.awaitStoredClicks("kept.example")

	s.flags = nil
	s.restart()
	wantText(t, "the refusal", s.shell.run(exitFailed, "clicks").stderr, "--keep-clicks")
	s.stop()
	s.start()
	s.awaitStoredClicks("kept.example")

	s.flags = []string{"--keep-clicks", "1s"}
	s.restart()
	s.awaitStoredClicks()
	s.wantTotal("kept", total{Clicks: 1})
}

func TestFollowingClicksOutlastsARestore(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--keep-clicks", "30d")
	visit := func(code string, times int) {
		s.create(aliased(code))
		for range times {
			s.main.get(code, http.StatusFound)
		}
		s.awaitTotal(code, total{Clicks: int64(times)})
	}
	visit("saved", 1)
	backup := filepath.Join(s.shell.home, "backup.db")
	s.shell.run(exitDone, "backup", backup)
	visit("lost", 2)
	_, cursor := s.feed("")
	s.stop()
	s.shell.run(exitDone, "restore", backup)
	s.start()
	visit("new", 3)
	got, _ := s.feedAfter("", cursor)
	wantClicksOn(t, "the poll after a restore", got, "new", "new", "new")
}

func TestTheClicksCommandFollowsNewClicks(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--keep-clicks", "30d")
	made := s.create(aliased("a"))
	following, printed := s.shell.command(t.Context(), "clicks", made.ShortURL, "--follow"), &output{}
	following.Stdout = printed
	must(t, following.Start())
	t.Cleanup(func() { _ = following.Wait() }) // It is killed when the test ends.
	for want := 1; want <= 2; want++ {
		must(t, s.main.follows(made))
		eventually(t, func() error {
			if got := strings.Count(printed.String(), made.ShortURL); got != want {
				return fmt.Errorf("%d clicks are printed, want %d", got, want)
			}
			return nil
		})
	}
	if got := strings.Count(printed.String(), "SHORT URL"); got != 1 {
		t.Errorf("the header is printed %d times", got)
	}
}
