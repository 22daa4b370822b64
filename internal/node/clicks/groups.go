package clicks

import (
	"cmp"
	"maps"
	"slices"

	"duan/internal/link"
	"duan/internal/store"
	"duan/internal/store/tally"
)

// groupSums adds links' sums up by owner, channel and campaign, so that the
// statistics of a million links are as quick to read as those of one.
type groupSums struct {
	// ordered is the values in the order of tally.Compare, and rank gives each
	// value's place in it.
	ordered []tally.Share
	rank    []valueID
	groups  map[*group]*groupSum
	scratch []uint64
}

type groupSum struct {
	tally.Total
	// clicks is by rank.
	clicks   map[valueID]int64
	visitors tally.VisitorSet
}

func newGroupSums(values []tally.Share) *groupSums {
	g := &groupSums{
		ordered: slices.SortedFunc(slices.Values(values), tally.Compare),
		rank:    make([]valueID, len(values)),
		groups:  make(map[*group]*groupSum),
	}
	for id, value := range values {
		place, _ := slices.BinarySearchFunc(g.ordered, value, tally.Compare)
		g.rank[id] = valueID(place)
	}
	return g
}

// take adds a link's sum to its group's, and returns it as a tally.
func (g *groupSums) take(sum *linkSum) tally.Tally {
	total := g.groups[sum.group]
	if total == nil {
		total = &groupSum{clicks: make(map[valueID]int64)}
		g.groups[sum.group] = total
	}
	total.Add(sum.Total)

	// Rank and clicks are packed into one number, which sorts fastest.
	g.scratch = g.scratch[:0]
	for _, cells := range [...][]cell{sum.combinations.list, sum.sources.list, sum.shares.list} {
		for _, c := range cells {
			g.scratch = append(g.scratch, uint64(g.rank[c.value])<<32|uint64(c.clicks))
		}
	}
	slices.Sort(g.scratch)
	shares := make([]tally.Share, len(g.scratch))
	for i, packed := range g.scratch {
		rank := valueID(packed >> 32)
		shares[i] = g.ordered[rank]
		shares[i].Clicks = int64(uint32(packed))
		total.clicks[rank] += shares[i].Clicks
	}
	t := tally.Tally{Total: sum.Total, Shares: shares, Visitors: sum.visitors()}
	total.visitors.AddTally(t)
	return t
}

// subjects returns all that a group's clicks are summed for: its owner and all owners,
// in its channel and in all channels, and its part of a campaign.
func (g *group) subjects() []store.Subject {
	var subjects []store.Subject
	for _, owner := range [...]link.Owner{0, g.owner} {
		for _, channel := range slices.Compact([]string{"", g.channel}) {
			subjects = append(subjects, store.GroupSubject(owner, channel))
		}
	}
	if g.number != 0 {
		part := store.PartKey{Campaign: g.number, Owner: g.owner, Channel: g.channel}
		subjects = append(subjects, part.Subject())
	}
	return subjects
}

// counts returns the sums of all groups' subjects.
func (g *groupSums) counts() []store.Count {
	type key struct {
		subject store.Subject
		quarter store.Quarter
	}
	var counts []store.Count
	place := make(map[key]int)
	for _, source := range slices.SortedFunc(maps.Keys(g.groups), compareGroups) {
		t := g.tally(source)
		for _, subject := range source.subjects() {
			k := key{subject, source.quarter}
			if _, known := place[k]; !known {
				place[k] = len(counts)
				counts = append(counts, store.Count{Subject: k.subject, Quarter: k.quarter})
			}
			counts[place[k]].Add(t)
		}
	}
	return counts
}

func compareGroups(a, b *group) int {
	return cmp.Or(
		cmp.Compare(a.owner, b.owner),
		cmp.Compare(a.channel, b.channel),
		cmp.Compare(a.quarter, b.quarter),
		cmp.Compare(a.campaign, b.campaign),
	)
}

func (g *groupSums) tally(source *group) tally.Tally {
	sum := g.groups[source]
	t := tally.Tally{Total: sum.Total, Visitors: sum.visitors.Encode()}
	for _, rank := range slices.Sorted(maps.Keys(sum.clicks)) {
		share := g.ordered[rank]
		share.Clicks = sum.clicks[rank]
		t.Shares = append(t.Shares, share)
	}
	// A link's own counts name its channel beside their shares.
	if apart := t.Clicks - t.ClicksIn(tally.Combinations); apart > 0 {
		t.Shares = append(t.Shares, tally.Share{Dimension: tally.Channel, Name: cmp.Or(source.channel, tally.NoChannel), Clicks: apart})
		slices.SortFunc(t.Shares, tally.Compare)
	}
	return t.Trim(store.GroupShares)
}
