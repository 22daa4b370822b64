package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/netip"
	"os"
	"strings"
)

const (
	// plannedVisits is the length of the list that wrk goes round.
	plannedVisits = 1 << 19
	// zipfExponent is near the classic 1, which rand.Zipf does not take.
	zipfExponent = 1.01
)

// destination returns the i-th of any number of distinct URLs of 100 bytes.
func destination(i int) string {
	return fmt.Sprintf("https://shop.example.com/catalogue/spring/items/%010d?utm_source=newsletter&utm_medium=messages", i)
}

var browsers = []string{
	"Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/%[1]d.0.0.0 Safari/537.36",
	"Mozilla/5.0 (iPhone; CPU iPhone OS 18_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.%[1]d Mobile/15E148 Safari/604.1",
	"Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/%[1]d.0.0.0 Mobile Safari/537.36",
	"Mozilla/5.0 (Macintosh; Intel Mac OS X 10.15; rv:%[1]d.0) Gecko/20100101 Firefox/%[1]d.0",
}

// userAgent returns the i-th of any number of distinct browsers.
func userAgent(i int) string {
	return fmt.Sprintf(browsers[i%len(browsers)], 100+i/len(browsers))
}

// browserHeaders are what a browser sends beside its user agent.
var browserHeaders = []string{
	"Accept: text/html,application/xhtml+xml,application/xml;q=0.9,image/avif,image/webp,*/*;q=0.8",
	"Accept-Language: en-US,en;q=0.9",
	"Accept-Encoding: gzip, deflate, br, zstd",
	"Upgrade-Insecure-Requests: 1",
	"Sec-Fetch-Site: cross-site",
	"Sec-Fetch-Mode: navigate",
	"Sec-Fetch-Dest: document",
}

// homeNetworks are the first bytes of addresses that mostly belong to homes and phones.
var homeNetworks = []byte{24, 73, 86, 90, 117, 126, 177, 223}

// visit is one planned request. address goes in X-Forwarded-For, and referrer may be empty.
type visit struct {
	code     string
	agent    int
	address  netip.Addr
	referrer string
}

// drawVisits plans n visits to the links that pick gives, with a fixed seed.
func drawVisits(r rig, n int, pick func() made) []visit {
	random := rand.New(rand.NewPCG(1, 1))
	referrers := make([]string, r.referrers)
	for i := range referrers {
		referrers[i] = fmt.Sprintf("https://site%d.example/", i)
	}
	visits := make([]visit, n)
	for i := range visits {
		network, host := homeNetworks[random.IntN(len(homeNetworks))], random.Uint32()
		address := netip.AddrFrom4([4]byte{network, byte(host >> 16), byte(host >> 8), byte(host)})
		visits[i] = visit{code: pick().code, agent: random.IntN(r.agents), address: address}
		if r.referrers > 0 {
			visits[i].referrer = referrers[random.IntN(r.referrers)]
		}
	}
	return visits
}

// zipfVisits draws links by Zipf's law. The popular ones are scattered over the store.
func zipfVisits(r rig, links []made) []visit {
	random := rand.New(rand.NewPCG(1, 2))
	byRank := random.Perm(len(links))
	ranks := rand.NewZipf(random, zipfExponent, 1, uint64(len(links)-1))
	return drawVisits(r, plannedVisits, func() made { return links[byRank[ranks.Uint64()]] })
}

// planVisits writes the file that visits.lua reads, and returns its path.
func planVisits(r rig, visits []visit) (string, error) {
	var plan bytes.Buffer
	for i := range r.agents {
		fmt.Fprintf(&plan, "agent %s\n", userAgent(i))
	}
	for _, header := range browserHeaders {
		fmt.Fprintf(&plan, "header %s\n", header)
	}
	for _, v := range visits {
		fmt.Fprintf(&plan, "/%s %d %s %s\n", v.code, 1+v.agent, v.address, v.referrer)
	}
	path := r.path(fmt.Sprintf("visits-%d.txt", len(visits)))
	return path, os.WriteFile(path, plan.Bytes(), 0o600)
}

func visitLoad(origin, plan string) load { return load{origin, visitsScript, []string{plan}} }

// visitStream sends zipfVisits at the rig's rate.
func visitStream(r rig, address string, links []made) stream {
	return streamOf(r, address, zipfVisits(r, links))
}

func streamOf(r rig, address string, visits []visit) stream {
	agents := make([]string, r.agents)
	for i := range agents {
		agents[i] = userAgent(i)
	}
	headers := strings.Join(browserHeaders, "\r\n")
	return stream{
		address: address, rate: r.rate, connections: r.connections, want: http.StatusFound,
		request: func(out []byte, i int) []byte {
			v := visits[i%len(visits)]
			out = fmt.Appendf(out, "GET /%s HTTP/1.1\r\nHost: %s\r\nUser-Agent: %s\r\n", v.code, address, agents[v.agent])
			out = fmt.Appendf(out, "%s\r\nX-Forwarded-For: %s\r\n", headers, v.address)
			if v.referrer != "" {
				out = fmt.Appendf(out, "Referer: %s\r\n", v.referrer)
			}
			return append(out, "\r\n"...)
		},
	}
}
