package clientip

import (
	"net/netip"
	"strings"
	"testing"
)

func TestWhoseAddressCountsAndWhoseIsLimited(t *testing.T) {
	const person, forged, cdn = "203.0.113.7", "198.51.100.1", "192.0.2.9"
	for name, c := range map[string]struct {
		trusted, peer, forwardedFor, realIP string
		counted, limited                    string
	}{
		"no proxy":                  {"", person, "", "", person, person},
		"a proxy on loopback":       {"", "127.0.0.1", person, "", person, person},
		"two private proxies":       {"", "10.0.0.2", person + ":4711, fd00::1", "", person, person},
		"a cloud's balancer":        {"", "100.116.0.3", person, "", person, person},
		"a CDN":                     {"", cdn, person, "", person, cdn},
		"a CDN and a proxy":         {"", "::ffff:127.0.0.1", "10.1.1.1, " + person + ", " + cdn, "", person, cdn},
		"a forged header":           {"", "127.0.0.1", forged + ", " + person, "", forged, person},
		"X-Real-IP alone":           {"", "127.0.0.1", "", person, person, "127.0.0.1"},
		"an office":                 {"", "10.0.0.2", "10.7.7.7", "", "10.7.7.7", "10.7.7.7"},
		"no address in the header":  {"", "127.0.0.1", "unknown", "?", "127.0.0.1", "127.0.0.1"},
		"a named proxy":             {"10.0.0.0/8", "10.0.0.2", forged + ", " + person, forged, person, person},
		"a proxy that is not named": {"10.0.0.0/8", "127.0.0.1", person, person, "127.0.0.1", "127.0.0.1"},
		"none":                      {"none", "127.0.0.1", person, person, "127.0.0.1", "127.0.0.1"},
	} {
		proxies, err := ParseProxies(strings.Fields(c.trusted))
		if err != nil {
			t.Fatal(err)
		}
		peer := netip.MustParseAddr(c.peer)
		if got, _ := proxies.Visitor(peer, c.forwardedFor, c.realIP); got.String() != c.counted {
			t.Errorf("%s: counted as %s, want %s", name, got, c.counted)
		}
		if got := proxies.Client(peer, c.forwardedFor); got.String() != c.limited {
			t.Errorf("%s: limited as %s, want %s", name, got, c.limited)
		}
	}
}

func TestNoneGoesWithNoNetwork(t *testing.T) {
	if _, err := ParseProxies([]string{"none", "10.0.0.0/8"}); err == nil {
		t.Error("none was taken beside a network")
	}
}

func TestACDNsClaimIsTheLastAddressBeforeItsOwn(t *testing.T) {
	const forwardedFor = "192.0.2.1, 198.51.100.2, 203.0.113.3"
	peer := netip.MustParseAddr("127.0.0.1")
	client, claim := Proxies{}.ClientAndClaim(peer, forwardedFor)
	if client.String() != "203.0.113.3" || claim.String() != "198.51.100.2" {
		t.Errorf("the client is %s, and claims %s", client, claim)
	}
	loopback := Proxies{named: true, networks: Networks{netip.PrefixFrom(peer, 32)}}
	_, cdnIsRelayed := loopback.Visitor(peer, forwardedFor, "")
	_, visitorIsRelayed := loopback.Visitor(peer, "203.0.113.3", "")
	if !cdnIsRelayed || visitorIsRelayed {
		t.Error("a CDN that is not named is not told from a visitor")
	}
	if _, claim := (Proxies{named: true}).ClientAndClaim(peer, forwardedFor); claim.IsValid() {
		t.Errorf("with no proxy trusted, %s is believed", claim)
	}
}
