package networks

import (
	"math/rand/v2"
	"net/netip"
	"testing"
)

func TestLongStandingNetworksAreKnown(t *testing.T) {
	for address, want := range map[string]Network{
		"202.96.128.86":        {"CN", Ordinary}, // China Telecom
		"::ffff:168.95.1.1":    {"TW", Ordinary}, // HiNet
		"240e:3b0::1":          {"CN", Ordinary},
		"2003:c0::1":           {"DE", Ordinary}, // Deutsche Telekom
		"52.95.110.1":          {"US", DataCentre},
		"47.96.0.1":            {"CN", DataCentre},
		"2a01:4f8::1":          {"DE", DataCentre},
		"148.163.129.1":        {"US", MailFilter},
		"127.0.0.1":            {},
		"255.255.255.255":      {},
		"ffff:ffff:ffff::ffff": {},
	} {
		if got := Of(netip.MustParseAddr(address)); got != want {
			t.Errorf("%s is %+v, want %+v", address, got, want)
		}
	}
}

func TestRelaysAndGatewaysThatCarryPeopleAreOrdinary(t *testing.T) {
	for name, address := range map[string]string{
		"Private Relay at Akamai": "172.224.226.1", "WARP": "104.28.200.1", "Fastly": "146.75.200.1", "Zscaler": "165.225.0.1",
	} {
		if got := Of(netip.MustParseAddr(address)); got.Use != Ordinary {
			t.Errorf("%s is %+v", name, got)
		}
	}
}

func TestEachAddressIsInTheLastRangeThatStartsByIt(t *testing.T) {
	ranges := []Range{{0, Network{}}, {0x0100ff00, Network{"AU", DataCentre}}, {0x03000000, Network{"ZW", MailFilter}}, {0x03000001, Network{}}}
	s, _ := cutSection(string(AppendSection(nil, ranges, 4)), 4)
	for address, row := range map[string]int{"1.0.254.255": 0, "1.0.255.0": 1, "2.9.9.9": 1, "3.0.0.0": 2, "3.0.0.1": 3, "9.0.0.0": 3} {
		if got := s.find(netip.MustParseAddr(address).AsSlice()); got != ranges[row].Network {
			t.Errorf("%s is %+v", address, got)
		}
	}
}

func TestTheTableStaysUnderThreeMegabytes(t *testing.T) {
	if len(builtIn) > 3_000_000 {
		t.Errorf("it has %d bytes", len(builtIn))
	}
}

func BenchmarkOf(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	for b.Loop() {
		n := random.Uint32()
		Of(netip.AddrFrom4([4]byte{byte(n >> 24), byte(n >> 16), byte(n >> 8), byte(n)}))
	}
}
