package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
)

const (
	// plannedVisits is the length of the list that wrk goes round.
	plannedVisits = 1 << 20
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

// planVisits writes the file that visits.lua reads, and returns its path. Links
// are drawn by Zipf's law with a fixed seed, and the popular ones are scattered
// over the store.
func planVisits(r rig, codes []string) (string, error) {
	random := rand.New(rand.NewPCG(1, 1))
	byRank := random.Perm(len(codes))
	ranks := rand.NewZipf(random, zipfExponent, 1, uint64(len(codes)-1))

	var plan bytes.Buffer
	for i := range r.agents {
		fmt.Fprintf(&plan, "agent %s\n", userAgent(i))
	}
	for range plannedVisits {
		fmt.Fprintf(&plan, "/%s %d ", codes[byRank[ranks.Uint64()]], 1+random.IntN(r.agents))
		if r.referrers > 0 {
			fmt.Fprintf(&plan, "https://site%d.example/", random.IntN(r.referrers))
		}
		plan.WriteByte('\n')
	}
	path := r.path("visits.txt")
	return path, os.WriteFile(path, plan.Bytes(), 0o600)
}
