package visitor

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"strings"
	"testing"
	"time"
)

// secondMailing simulates about 10,000 openings of 40,000 personal links, sent over twenty
// minutes. A model wrote it without having seen the rules. Its addresses are only ever text.
func secondMailing() (mailing []opening) {
	const (
		webKit  = " AppleWebKit/537.36 (KHTML, like Gecko) "
		windows = "Mozilla/5.0 (Windows NT 10.0; Win64; x64)" + webKit + "Chrome/141.0.0.0 Safari/537.36"
		stale   = "Mozilla/5.0 (Windows NT 10.0; Win64; x64)" + webKit + "Chrome/109.0.0.0 Safari/537.36"
		linux   = "Mozilla/5.0 (X11; Linux x86_64)" + webKit
		iOS     = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_6 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) "
		iPhone  = iOS + "Version/18.6 Mobile/15E148 Safari/604.1"
		android = "Mozilla/5.0 (Linux; Android 10; K)" + webKit + "Chrome/141.0.0.0 Mobile Safari/537.36"
		old     = "Mozilla/5.0 (Linux; Android 5.1; OPPO A59s Build/LMY47I)" + webKit + "Version/4.0 Chrome/43.0.2357.121 Mobile Safari/537.36"
		weChat  = iOS + "Mobile/15E148 MicroMessenger/8.0.61(0x18003d2b) NetType/4G Language/zh_CN"
		ie      = "Mozilla/4.0 (compatible; MSIE 8.0; Windows NT 6.1; Trident/4.0)"
		page    = acceptPage
		en, zh  = "en-US,en;q=0.9", "zh-CN,zh;q=0.9"
		homes   = "73.162.0.0/16 86.140.0.0/16 91.32.0.0/16 90.12.0.0/16 113.88.0.0/16 123.116.0.0/16"
		azure   = "40.94.0.0/17 52.167.0.0/16 20.163.0.0/17 4.182.0.0/16"
		aws     = "54.70.0.0/16 3.90.0.0/16 18.194.0.0/16"
		soon    = 40 * time.Second
		later   = 4 * time.Hour
	)
	groups := []struct {
		name                    string
		isScanner               bool
		openings, addresses     int
		networks                string
		agent, accept, language string
		// delay is the mean time from delivery to opening.
		delay time.Duration
	}{
		{"Safe Links sandbox", true, 1700, 400, azure, windows, page, en, soon},
		{"Safe Links check", true, 450, 80, "104.47.0.0/17 40.107.0.0/16", "", "", "", soon},
		{"Proofpoint", true, 350, 25, "148.163.128.0/19 67.231.144.0/20", stale, page, en, soon},
		{"Mimecast", true, 250, 15, "205.139.110.0/24 195.130.217.0/24 170.10.128.0/24", stale, page, en, soon},
		{"Barracuda", true, 200, 12, "209.222.82.0/24 64.235.144.0/20", ie, "*/*", "", soon},
		{"Cisco", true, 100, 10, "68.232.128.0/19 216.71.128.0/19", windows, "*/*", "", soon},
		{"Google", true, 200, 60, "74.125.208.0/20 66.102.8.0/23", windows, page, en, soon},
		{"sandbox on AWS", true, 450, 150, aws, windows, page, en, 3 * time.Minute},
		{"headless browser", true, 80, 20, aws, linux + "HeadlessChrome/131.0.0.0 Safari/537.36", page, "", soon},
		{"script", true, 100, 10, aws, "python-requests/2.32.3", "*/*", "", soon},
		{"late rescan", true, 120, 50, "51.75.0.0/16 159.89.0.0/16 95.216.0.0/16", iPhone, page, en, later},
		{"appliance in an office", true, 150, 8, "12.180.0.0/16 50.204.0.0/16", stale, "*/*", "", soon},
		{"sandbox in an office", true, 60, 3, "12.180.0.0/16 50.204.0.0/16", windows, page, en, soon},
		{"Chinese cloud", true, 300, 40, "101.132.0.0/16 129.211.0.0/16", android, page, zh, soon},
		{"carrier's filter", true, 250, 4, "221.176.0.0/16 101.226.0.0/16", old, "*/*", "", soon},
		{"carrier's sandbox", true, 150, 2, "183.232.0.0/16", android, page, zh, soon},
		{"sandbox behind home proxies", true, 50, 50, homes, windows, page, en, 3 * time.Minute},

		{"home computer", false, 1100, 1100, homes, windows, page, en, later},
		{"home phone", false, 1200, 1200, homes, iPhone, page, en, later},
		{"carrier's shared address", false, 900, 150, "172.56.0.0/16 223.104.0.0/16", android, page, zh, later},
		{"text read at once", false, 400, 30, "223.104.0.0/16 117.136.0.0/16", android, page, zh, 2 * time.Minute},
		{"office", false, 250, 6, "12.181.0.0/16 50.205.0.0/16", windows, page, en, 30 * time.Minute},
		{"office behind Zscaler", false, 120, 8, "165.225.0.0/17 136.226.0.0/16", windows, page, en, time.Hour},
		{"cloud desktop", false, 15, 8, azure + " " + aws, windows, page, en, later},
		{"Private Relay", false, 330, 200, "172.224.224.0/20 104.28.32.0/19 146.75.232.0/22", iPhone, page, en, later},
		{"VPN", false, 80, 70, "146.70.0.0/16 89.187.160.0/19 185.159.156.0/22", windows, page, en, later},
		{"own VPN on a server", false, 15, 15, "45.76.0.0/16 159.89.0.0/16", iPhone, page, zh, later},
		{"old phone", false, 100, 100, homes, old, page, "zh-CN,en-US;q=0.8", later},
		{"WeChat", false, 400, 400, homes, weChat, page, zh, later},
		{"Instagram", false, 100, 100, homes, iOS + "Mobile/15E148 Instagram 390.0.0.28.85", page, en, later},
		{"Starlink", false, 30, 20, "98.97.0.0/17", android, page, en, later},
	}
	r := rand.New(rand.NewPCG(2, 26))
	for _, g := range groups {
		networks := strings.Fields(g.networks)
		addresses := make([]netip.Addr, g.addresses)
		for i := range addresses {
			network := netip.MustParsePrefix(networks[i%len(networks)])
			b, host := network.Addr().As4(), r.IntN(1<<(32-network.Bits()))
			addresses[i] = netip.AddrFrom4([4]byte{b[0], b[1], b[2] | byte(host>>8), byte(host)})
		}
		for range g.openings {
			customer := r.IntN(40_000)
			delivered := time.Duration(customer) * 30 * time.Millisecond
			mailing = append(mailing, opening{
				Clues: Clues{
					UserAgent: g.agent, Accept: g.accept, AcceptLanguage: g.language,
					Address: addresses[r.IntN(len(addresses))], Customer: fmt.Sprint("c", customer),
				},
				group: g.name, isScanner: g.isScanner,
				at: delivered + time.Duration(r.ExpFloat64()*float64(g.delay)),
			})
		}
	}
	return mailing
}

// The limits are just short of what the rules reach, which docs/statistics.md gives. They only
// keep the rules from getting worse. Do not tune the mailing to the rules.
func TestSecondMailing(t *testing.T) {
	caught, lost := judge(t, secondMailing())
	if caught < 92 || lost > 0.35 {
		t.Errorf("%.2f%% of scanners were caught and %.2f%% of people were lost", caught, lost)
	}
}
