package tally

import (
	"fmt"
	"testing"
)

func TestAFloodOfSourcesPushesOutOnlyRareCombinations(t *testing.T) {
	const limit, flood = 4, 500
	one := func(source string, clicks int64) Tally {
		values := Values{Source: source, Country: "CN", Region: "Guangdong"}
		share := Share{Combinations, string(values.AppendCombination(nil)), clicks}
		return Tally{Total: Total{Clicks: clicks}, Shares: []Share{share}}
	}
	usual := one("WeChat", 9)
	sum := usual
	for i := range flood {
		sum = Sum(sum, one(fmt.Sprint("spam", i), 1)).Trim(limit)
	}
	combinations := sum.Of(Combinations)
	if len(combinations) != combinationsPerValue*limit || len(sum.Of(Source)) > limit+1 || combinations[0] != usual.Shares[0] {
		t.Errorf("it keeps %v", sum.Shares)
	}
	for _, d := range []Dimension{Source, Country, Region} {
		if got := sum.ClicksIn(Combinations) + sum.ClicksIn(d); got != flood+9 {
			t.Errorf("%s add up to %d", d.Breakdown().List, got)
		}
	}
}
