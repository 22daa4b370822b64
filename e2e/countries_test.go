package e2e

import (
	"io/fs"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/maxmind/mmdbwriter"
	"github.com/maxmind/mmdbwriter/mmdbtype"
)

// Addresses set aside for documentation, which only ever appear in headers.
const (
	inFrance = "192.0.2.77"
	inJapan  = "2001:db8::77"
	inBrazil = "198.51.100.77"
	nowhere  = "240.0.0.77" // reserved, and so in no table
)

// geoIPFile writes a database with both layouts of record that vendors use.
func geoIPFile(t *testing.T) string {
	tree, err := mmdbwriter.New(mmdbwriter.Options{DatabaseType: "Test-Country", IncludeReservedNetworks: true})
	must(t, err)
	for cidr, record := range map[string]mmdbtype.Map{
		inFrance + "/24": {"country": mmdbtype.Map{"iso_code": mmdbtype.String("FR")}},
		inJapan + "/48":  {"country": mmdbtype.Map{"iso_code": mmdbtype.String("JP")}},
		inBrazil + "/24": {"country": mmdbtype.String("Brazil"), "country_code": mmdbtype.String("BR")},
	} {
		_, network, err := net.ParseCIDR(cidr)
		must(t, err)
		must(t, tree.Insert(network, record))
	}
	var file strings.Builder
	_, err = tree.WriteTo(&file)
	must(t, err)
	return newShell(t).file("countries.mmdb", file.String())
}

func forwardedFor(lines ...string) http.Header { return http.Header{"X-Forwarded-For": lines} }

func TestCountriesComeThroughAnyNumberOfTrustedProxies(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--geoip", geoIPFile(t), "--trusted-proxies", "127.0.0.1,10.0.0.0/8,fd00::/8", "--country-header", "cf-ipcountry")
	cases := []struct {
		alias, country string
		header         http.Header
	}{
		{"one-hop", "FR", forwardedFor(inFrance)},
		{"many-hops", "JP", forwardedFor(inJapan + strings.Repeat(", 10.1.2.3,fd00::1", 100))},
		{"many-lines", "BR", forwardedFor(inFrance, inBrazil+", 10.0.0.1", "10.0.0.2")},
		{"own-claim", "unknown", forwardedFor(inFrance + ", " + nowhere + ", 10.0.0.1")},
		{"ports", "JP", forwardedFor("[" + inJapan + "]:4711, 10.0.0.1:80")},
		{"mapped", "FR", forwardedFor("::ffff:" + inFrance + ", ::ffff:10.0.0.1")},
		{"nonsense", "unknown", forwardedFor(inFrance + ", nonsense, 10.0.0.1")},
		{"no-header", "unknown", nil},
		{"told", "DE", http.Header{"X-Forwarded-For": {inFrance}, "CF-IPCountry": {"de"}}},
		{"told-nothing", "FR", http.Header{"X-Forwarded-For": {inFrance}, "CF-IPCountry": {"XX"}}},
	}
	for _, c := range cases {
		s.create(newLink{LongURL: example(c.alias), Alias: c.alias})
		for _, v := range s.listeners() {
			v.clickWith(c.alias, c.header)
		}
	}
	for _, c := range cases {
		s.awaitTotal(c.alias, total{Clicks: 2})
		if got := s.statsOf(c.alias).Countries; len(got) != 1 || got[0].Name != c.country {
			t.Errorf("%s: got %v, want %s", c.alias, got, c.country)
		}
	}
}

func TestHeadersFromAnUntrustedPeerAreIgnored(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--geoip", geoIPFile(t), "--trusted-proxies", "10.0.0.0/8", "--country-header", "CF-IPCountry")
	l := s.create(newLink{LongURL: example(1)})
	for _, v := range s.listeners() {
		v.clickWith(l.Code, http.Header{"X-Forwarded-For": {inFrance + ", 10.0.0.1"}, "CF-IPCountry": {"DE"}})
	}
	s.restart()
	wantShares(t, s.statsOf(l.Code).Countries, "[{unknown 2}]")
}

func TestAddressesAreInNoFileAndNoLog(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--geoip", geoIPFile(t), "--trusted-proxies", "127.0.0.1")
	l := s.create(newLink{LongURL: example(1)})
	unlock := s.lockStore()
	var traces []string
	for _, address := range []string{inFrance, inJapan} {
		traces = append(traces, address, string(netip.MustParseAddr(address).AsSlice()))
		for _, v := range s.listeners() {
			v.clickWith(l.Code, forwardedFor(address))
		}
	}
	// Files are read once the server is gone, first with the clicks in the journal.
	search := func() {
		must(t, filepath.WalkDir(s.data, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := os.ReadFile(path)
			wantNoText(t, path, string(content), traces...)
			return err
		}))
		wantNoText(t, "the log", s.stdout.String()+s.stderr.String(), traces...)
	}
	s.awaitMetricAbove("duan_click_journal_bytes", 0)
	s.kill()
	unlock()
	search()
	s.start()
	s.stop()
	search()
}

func TestAFileThatIsNoCountryDatabaseStopsTheStart(t *testing.T) {
	t.Parallel()
	for _, file := range []string{newShell(t).file("countries.csv", "a,b\n"), filepath.Join(t.TempDir(), "missing.mmdb")} {
		wantText(t, "the refusal", newServer(t, "--geoip", file).refusedStart(), "--geoip", file)
	}
}
