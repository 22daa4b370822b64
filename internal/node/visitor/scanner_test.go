package visitor

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"
	"time"

	"duan/internal/lib/clientip"
	"duan/internal/store/tally"
)

const acceptPage = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"

// opening is one visit of a simulated mailing. Its address is only ever text in a header.
type opening struct {
	Clues
	// group names the kind of person or scanner.
	group     string
	isScanner bool
	// at is the time since the mailing began.
	at time.Duration
}

// judge classifies a mailing's visits in order. It logs each group's mistakes, and returns the
// percentages of scanners that were caught and of people who were lost.
func judge(t *testing.T, mailing []opening) (caught, lost float64) {
	slices.SortStableFunc(mailing, func(a, b opening) int { return cmp.Compare(a.at, b.at) })
	var at time.Duration
	c := NewClassifier(Config{Now: func() time.Time { return time.Unix(1_800_000_000, 0).Add(at) }})
	type score struct{ all, wrong float64 }
	var people, scanners score
	groups := make(map[string]score)
	for _, o := range mailing {
		at = o.at
		total, group := &people, groups[o.group]
		if o.isScanner {
			total = &scanners
		}
		total.all++
		group.all++
		if isBot := c.Classify(&o.Clues).CountsAs.Kind != ""; isBot != o.isScanner {
			total.wrong++
			group.wrong++
		}
		groups[o.group] = group
	}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		t.Logf("%s: %.0f of %.0f wrong", name, groups[name].wrong, groups[name].all)
	}
	caught, lost = 100-100*scanners.wrong/scanners.all, 100*people.wrong/people.all
	t.Logf("%.1f%% of %.0f scanners caught, %.2f%% of %.0f people lost", caught, scanners.all, lost, people.all)
	return caught, lost
}

// firstMailing is model-written, with the rules in view.
func firstMailing() (mailing []opening) {
	random := rand.New(rand.NewPCG(26, 1))
	iPhone := func(version int) string {
		return fmt.Sprintf("Mozilla/5.0 (iPhone; CPU iPhone OS 18_%d like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) "+
			"Version/18.%[1]d Mobile/15E148 Safari/604.1", version)
	}
	phones := []string{android, android, iPhone(3), iPhone(5), iPhone(6), iOSView + " MicroMessenger/8.0.61"}
	oldPhone := "Mozilla/5.0 (Linux; U; Android 4.4.2; zh-cn; H30-T00) AppleWebKit/534.30 (KHTML, like Gecko) Version/4.0 Mobile Safari/534.30"
	for _, g := range []struct {
		group     string
		isScanner bool
		// The visits come from so many addresses, from the first on, and within a time.
		visits, addresses int
		first             string
		within            time.Duration
		agents            []string
		accept, language  string
	}{
		{"phones at home", false, 3000, 3000, "113.108.0.1", time.Hour, phones, acceptPage, "zh-CN"},
		{"desktops at home", false, 1000, 1000, "73.15.0.1", time.Hour, []string{windows}, acceptPage, "en-US"},
		{"a carrier's shared addresses", false, 800, 4, "117.136.0.1", 5 * time.Minute, phones, acceptPage, "zh-CN"},
		{"an office", false, 80, 1, "202.96.128.86", 10 * time.Minute, []string{windows}, acceptPage, "zh-CN"},
		{"an office behind Zscaler", false, 100, 2, "165.225.0.1", 10 * time.Minute, []string{windows}, acceptPage, "en-GB"},
		{"Private Relay", false, 400, 20, "172.224.226.1", 10 * time.Minute, phones[2:5], acceptPage, "en-US"},
		{"phones on a VPN", false, 150, 15, "45.32.0.1", 30 * time.Minute, phones, acceptPage, "zh-CN"},
		{"desktops on a VPN", false, 25, 10, "45.32.1.1", 30 * time.Minute, []string{windows}, acceptPage, "en-US"},
		{"old phones", false, 100, 100, "113.109.0.1", time.Hour, []string{oldPhone}, acceptPage, ""},
		{"apps' browsers", false, 300, 300, "113.110.0.1", time.Hour, phones[5:], "*/*", "zh-CN"},

		{"a gateway in Azure", true, 1200, 60, "40.94.0.1", 2 * time.Minute, []string{windows}, acceptPage, "en-US"},
		{"a gateway in AWS", true, 500, 30, "52.95.110.1", 2 * time.Minute, []string{windows, android}, "*/*", ""},
		{"a mail filter", true, 400, 8, "148.163.129.1", 2 * time.Minute, []string{windows, iPhone(1)}, acceptPage, "en-US"},
		{"a carrier's filter", true, 500, 50, "120.196.0.1", time.Minute, phones, "*/*", ""},
		{"a phone's agent in a cloud", true, 300, 2, "47.96.0.1", time.Minute, phones, acceptPage, "zh-CN"},
		{"an appliance in an office", true, 250, 1, "73.16.0.1", time.Minute, []string{windows}, acceptPage, "en-US"},
		{"one that changes agents", true, 250, 1, "73.17.0.1", 20 * time.Second, phones, acceptPage, "en-US"},
		{"a real browser at home", true, 30, 30, "73.18.0.1", time.Minute, []string{windows}, acceptPage, "en-US"},
	} {
		addresses := []netip.Addr{netip.MustParseAddr(g.first)}
		for len(addresses) < g.addresses {
			addresses = append(addresses, addresses[len(addresses)-1].Next())
		}
		for range g.visits {
			clues := Clues{
				UserAgent: g.agents[random.IntN(len(g.agents))], Accept: g.accept, AcceptLanguage: g.language,
				Address: addresses[random.IntN(len(addresses))], Customer: fmt.Sprint("C", random.IntN(20_000)),
			}
			mailing = append(mailing, opening{clues, g.group, g.isScanner, time.Duration(random.Int64N(int64(g.within)))})
		}
	}
	return mailing
}

func TestAMailingLosesFewPeopleAndCatchesMostScanners(t *testing.T) {
	if caught, lost := judge(t, firstMailing()); caught < 95 || lost >= 1 {
		t.Errorf("%.1f%% of scanners were caught, and %.2f%% of people lost", caught, lost)
	}
}

func TestWhatIsNeverAScanner(t *testing.T) {
	azure, office := netip.MustParseAddr("40.94.0.1"), netip.MustParseAddr("203.0.113.9")
	ignoring := Config{Ignored: clientip.Networks{netip.MustParsePrefix("203.0.113.0/24")}}
	for name, c := range map[string]struct {
		Config
		Clues
		want tally.BotKind
	}{
		"the same visit by default":    {Config{}, Clues{UserAgent: windows, Address: azure}, tally.Scanner},
		"curl on a laptop":             {Config{}, Clues{UserAgent: windows, Address: netip.MustParseAddr("127.0.0.1")}, ""},
		"someone who presses a button": {Config{}, Clues{UserAgent: windows, Address: azure, Pressed: true}, ""},
		"anyone, if it is turned off":  {Config{NoScanners: true}, Clues{UserAgent: windows, Address: azure}, ""},
		"an ignored network":           {ignoring, Clues{UserAgent: windows, Address: office}, tally.Ignored},
		"a visitor behind a CDN":       {Config{}, Clues{UserAgent: windows, Accept: acceptPage, Address: azure, Relayed: true}, ""},
		"a robot":                      {Config{}, Clues{UserAgent: "curl/8.5.0", Address: azure}, tally.Robot},
		"a preview":                    {Config{}, Clues{UserAgent: "Slackbot-LinkExpanding 1.0", Address: azure}, tally.Preview},
	} {
		if got := NewClassifier(c.Config).Classify(&c.Clues).CountsAs.Kind; got != c.want {
			t.Errorf("%s counts as %q, want %q", name, got, c.want)
		}
	}
}

func TestASweepIsSeenAcrossNeighbouringAddresses(t *testing.T) {
	for _, first := range []string{"2409:8900:1:1::1", "40.94.1.1"} {
		visit := Clues{UserAgent: android, Accept: acceptPage, AcceptLanguage: "en", Address: netip.MustParseAddr(first)}
		c := NewClassifier(Config{Now: func() time.Time { return time.Unix(1_800_000_000, 0) }})
		people := 0
		for i := range 100 {
			visit.Customer, visit.Address = fmt.Sprint(i), visit.Address.Next()
			if c.Classify(&visit).CountsAs.Kind == "" {
				people++
			}
		}
		if people > 10 {
			t.Errorf("from %s on, %d of 100 visits at once count as people's", first, people)
		}
	}
}

func TestAPersonCountsSoonAfterASweepFromTheSameAddress(t *testing.T) {
	office := Clues{UserAgent: windows, Accept: acceptPage, AcceptLanguage: "en", Address: netip.MustParseAddr("203.0.113.9")}
	now := time.Unix(1_800_000_000, 0)
	c := NewClassifier(Config{Now: func() time.Time { return now }})
	var last Visitor
	for i := range 500 {
		office.Customer = fmt.Sprint(i)
		last = c.Classify(&office)
	}
	now = now.Add(15 * time.Second)
	if person := c.Classify(&office); last.CountsAs.Sign != tally.Sweep || person.CountsAs.Kind != "" {
		t.Errorf("the sweep ended as %+v, and the person is %+v", last.CountsAs, person.CountsAs)
	}
}

// BenchmarkClassify shows what the table of networks and the signs of scanners add to a visit.
func BenchmarkClassify(b *testing.B) {
	for name, firstByte := range map[string]func(byte) byte{
		"private": func(byte) byte { return 10 },
		"public":  func(n byte) byte { return 11 + n%200 },
	} {
		b.Run(name, func(b *testing.B) {
			c, random := NewClassifier(Config{}), rand.New(rand.NewPCG(1, 1))
			clues := Clues{UserAgent: android, Accept: acceptPage, AcceptLanguage: "zh-CN", Customer: "C1001"}
			for b.Loop() {
				n := random.Uint32()
				clues.Address = netip.AddrFrom4([4]byte{firstByte(byte(n >> 24)), byte(n >> 16), byte(n >> 8), byte(n)})
				c.Classify(&clues)
			}
		})
	}
}
