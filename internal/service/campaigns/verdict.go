package campaigns

import (
	"cmp"
	"math"
)

// Verdict says whether a group's share of people who clicked differs from that of the
// other groups by more than chance. It is empty where there is nothing to compare.
type Verdict string

// The verdicts.
const (
	Higher Verdict = "higher"
	Lower  Verdict = "lower"
	Chance Verdict = "chance"
	TooFew Verdict = "too-few"
)

const (
	// falseAlarms is how often groups that are all alike may show any difference.
	falseAlarms = 0.05
	// leastExpected is the usual condition of the test: so many clickers, and so many others, on each side.
	leastExpected = 5
)

// judge compares each group with all the others together, by a two-proportion z-test. The more
// groups there are, the stricter it is with each (Bonferroni's correction).
func judge(groups []Group) {
	var all Audience
	compared := 0
	for _, g := range groups {
		all.People += g.People
		all.ClickedPeople += g.ClickedPeople
		if g.People > 0 {
			compared++
		}
	}
	if compared < 2 {
		return
	}
	if compared == 2 {
		compared = 1 // both tests are the same one
	}
	for i := range groups {
		if g := &groups[i]; g.People > 0 {
			g.Verdict = verdictOf(g.Audience, all, falseAlarms/float64(compared))
		}
	}
}

func verdictOf(group, all Audience, level float64) Verdict {
	size, others := float64(group.People), float64(all.People-group.People)
	pooled := float64(all.ClickedPeople) / float64(all.People)
	if min(size, others)*min(pooled, 1-pooled) < leastExpected {
		return TooFew
	}
	difference := float64(group.ClickedPeople)/size - float64(all.ClickedPeople-group.ClickedPeople)/others
	z := difference / math.Sqrt(pooled*(1-pooled)*(1/size+1/others))
	switch {
	case math.Erfc(math.Abs(z)/math.Sqrt2) >= level:
		return Chance
	case z > 0:
		return Higher
	}
	return Lower
}

// Conclusion sums up the groups' verdicts. It is Higher if any group stands out, in either direction.
func (g Groups) Conclusion() (conclusion Verdict) {
	for _, group := range g.Groups {
		switch group.Verdict {
		case Higher, Lower:
			return Higher
		case Chance:
			conclusion = Chance
		case TooFew:
			conclusion = cmp.Or(conclusion, TooFew)
		}
	}
	return conclusion
}
