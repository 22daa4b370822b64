package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"duan/internal/testlab/cluster"
)

// knownVisit is a visit that a test has sent. It fell between from and to.
type knownVisit struct {
	link link
	// person is empty for a bot.
	person   string
	from, to time.Time
}

// figures is what is said of a link, or of many.
type figures struct {
	total
	Visitors     *int64    `json:"visitors"`
	FirstClickAt time.Time `json:"firstClickAt"`
	LastClickAt  time.Time `json:"lastClickAt"`
}

// want compares all but the visitors with the visits behind them.
func (f figures) want(t *testing.T, what string, visits []knownVisit) {
	t.Helper()
	people := slices.DeleteFunc(slices.Clone(visits), func(v knownVisit) bool { return v.person == "" })
	if want := (total{Clicks: int64(len(people)), Bots: int64(len(visits) - len(people))}); f.total != want {
		t.Errorf("%s has %+v, want %+v", what, f.total, want)
	}
	var first, last knownVisit
	if len(people) > 0 {
		first, last = people[0], people[len(people)-1]
	}
	if !first.includes(f.FirstClickAt) || !last.includes(f.LastClickAt) {
		t.Errorf("%s was clicked from %v to %v, want %v to %v", what, f.FirstClickAt, f.LastClickAt, first.from, last.from)
	}
}

func (v knownVisit) includes(second time.Time) bool {
	return !second.Before(v.from.Truncate(time.Second)) && !second.After(v.to)
}

func (f figures) wantVisitors(t *testing.T, what string, visits []knownVisit) {
	t.Helper()
	people := make(map[string]bool)
	for _, v := range visits {
		people[v.person] = true
	}
	delete(people, "")
	want, allowed := int64(len(people)), int64(0)
	if want > 100 {
		allowed = want * 3 / 100
	}
	if f.Visitors == nil || max(*f.Visitors-want, want-*f.Visitors) > allowed {
		t.Errorf("%s has %s visitors, want %d", what, encode(t, f.Visitors), want)
	}
}

// zoneAtNoon returns a zone in which no day ends during a test.
func zoneAtNoon() string { return fmt.Sprintf("Etc/GMT%+d", time.Now().UTC().Hour()-12) }

// visitLedger sends seeded visits, one at a time, and keeps them.
type visitLedger struct {
	random *rand.Rand
	// The first link is for everyone. Each of the next is one person's.
	links  []link
	visits []knownVisit
}

func (l *visitLedger) send(s *server, n int) {
	for range n {
		who := l.random.IntN(300)
		v := knownVisit{link: l.links[0], person: fmt.Sprint(who)}
		if l.random.IntN(4) == 0 {
			who = 1 + l.random.IntN(len(l.links)-2) // The last is never visited.
			v = knownVisit{link: l.links[who], person: fmt.Sprint(who)}
		}
		// Two people share each address.
		header := http.Header{"X-Forwarded-For": {fmt.Sprint("192.0.2.", who/2)}}
		client := s.listeners()[l.random.IntN(2)].as(fmt.Sprint(browser, " Device/", who%2))
		if l.random.IntN(6) == 0 {
			client, v.person = client.as(crawler), ""
		}
		v.from = time.Now()
		client.clickWith(escape(v.link.Code), header)
		v.to = time.Now()
		l.visits = append(l.visits, v)
	}
}

func (l *visitLedger) where(keep func(link) bool) []knownVisit {
	return slices.DeleteFunc(slices.Clone(l.visits), func(v knownVisit) bool { return !keep(v.link) })
}

// campaign returns the figures of the links that keep accepts.
func (l *visitLedger) campaign(keep func(link) bool) (sums campaignFigures) {
	for _, one := range l.links {
		if keep(one) {
			sums.Links++
		}
	}
	clicked := make(map[string]bool)
	for _, v := range l.where(keep) {
		if v.person == "" {
			sums.Bots++
			continue
		}
		sums.Clicks++
		clicked[v.link.Code] = true
	}
	sums.ClickedLinks = int64(len(clicked))
	return sums
}

func (l *visitLedger) check(t *testing.T, c client, zone string) {
	report := func(route string, visits []knownVisit) {
		got := fetch[struct {
			figures
			Series []figures `json:"series"`
		}](c, route+"from=1d&tz="+zone)
		got.want(t, route, visits)
		got.wantVisitors(t, route, visits)
		got.Series[0].wantVisitors(t, route+" today", visits)
	}
	report("/stats?", l.visits)
	for _, channel := range []string{"sms", "mail"} {
		report("/stats?channel="+channel+"&", l.where(func(other link) bool { return other.Channel == channel }))
	}
	inSpring := func(other link) bool { return other.Campaign == "spring" }
	report("/stats?campaign=spring&", l.where(inSpring))
	want := l.campaign(inSpring)
	want.Name, want.Owner = "spring", "admin"
	for _, channel := range []string{"mail", "sms"} {
		inPart := func(other link) bool { return inSpring(other) && other.Channel == channel }
		report("/stats?campaign=spring&channel="+channel+"&", l.where(inPart))
		part := l.campaign(inPart)
		part.Name, part.Bots = channel, 0 // A channel has no figure for bots.
		want.Channels = append(want.Channels, part)
	}
	if got := fetch[campaignFigures](c, "/campaigns/spring"); !reflect.DeepEqual(got, want) {
		t.Errorf("the campaign is %+v, want %+v", got, want)
	}
	if got := c.list("campaign=spring&clicked=true"); int64(len(got)) != want.ClickedLinks {
		t.Errorf("%d of the campaign's links are listed as clicked, want %d", len(got), want.ClickedLinks)
	}
	for _, one := range l.links {
		visits := l.where(func(other link) bool { return other.Code == one.Code })
		report(linkPath(one.Code)+"/stats?", visits)
		fetch[figures](c, linkPath(one.Code)).want(t, one.Code, visits)
	}
}

// crash sends visits that cannot reach the store, and kills the node once they are in its
// journal, since a crash may lose what is not. It returns a copy of the journal.
func (l *visitLedger) crash(s *server, relay *cluster.Relay) (journal string) {
	t := s.t
	for _, one := range l.links {
		s.main.want(s.main.request(http.MethodHead, escape(one.Code)), http.StatusFound) // caches it
	}
	relay.Cut()
	defer relay.Restore()
	l.send(s, 100)
	last := knownVisit{link: l.links[0], person: "the last", from: time.Now()}
	s.main.clickWith(escape(last.link.Code), http.Header{"Referer": {"https://last.example/"}})
	last.to = time.Now()
	l.visits = append(l.visits, last)
	eventually(t, func() error {
		files, err := filepath.Glob(filepath.Join(s.journal(), "*"))
		for _, file := range files {
			if data, _ := os.ReadFile(file); bytes.Contains(data, []byte("last.example")) {
				return nil
			}
		}
		return errors.Join(err, errors.New("the last click is not in the journal"))
	})
	s.kill()
	journal = t.TempDir()
	must(t, os.CopyFS(journal, os.DirFS(s.journal())))
	return journal
}

func (s *server) journal() string { return filepath.Join(s.data, "journal") }

func everyFigureMatchesTheLedgerAfterKillsAndReplays(t *testing.T, store string) {
	zone := zoneAtNoon()
	var nodes [2]*server
	var relays [2]*cluster.Relay
	for i := range nodes {
		relays[i] = relayTo(t, store)
		nodes[i] = startServer(t, nodeFlags(relays[i].URL, "--stats-zone", zone, "--trusted-proxies", "127.0.0.1")...)
	}
	ledger := visitLedger{random: rand.New(rand.NewPCG(15, 1))}
	for i := range 12 {
		request := newLink{LongURL: example(i), Channel: []string{"sms", "mail"}[i%2]}
		request.Campaign = []string{"spring", "", "spring", "autumn", "spring", "spring"}[i%6]
		ledger.links = append(ledger.links, nodes[i%2].create(request))
	}
	for i, victim := range nodes {
		ledger.send(nodes[1-i], 100)
		ledger.send(victim, 50)
		journal := ledger.crash(victim, relays[i])
		victim.start()
		ledger.send(victim, 50)
		victim.stop()
		// The journal that the crash left is shipped a second time.
		must(t, os.RemoveAll(victim.journal()))
		must(t, os.CopyFS(victim.journal(), os.DirFS(journal)))
		victim.start()
	}
	for _, node := range nodes {
		node.restart()
	}
	for _, node := range nodes {
		ledger.check(t, node.client, url.QueryEscape(zone))
		node.stop()
	}

	copied := "sqlite:" + filepath.Join(t.TempDir(), "copy.db")
	heir := newServer(t, nodeFlags(copied, "--stats-zone", zone, "--trusted-proxies", "127.0.0.1")...)
	heir.shell.run(exitDone, "copy", "--from", store, "--to", copied)
	heir.start()
	ledger.send(heir, 100)
	heir.restart()
	ledger.check(t, heir.client, url.QueryEscape(zone))
}
