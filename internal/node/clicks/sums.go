package clicks

import (
	"cmp"
	"slices"

	"duan/internal/lib/yield"
	"duan/internal/link"
	"duan/internal/store"
	"duan/internal/store/tally"
)

// A segment must turn into the same shipments each time that it is read, or a
// replay would not match what the store has seen. So these numbers, and the
// order in which counts come out, are part of the journal's format.
const (
	// shipmentSize keeps each transaction short, so that creates get their turn.
	shipmentSize = 500
	// maxCells bounds the memory of sums. A cell is 8 bytes; a link costs
	// linkCells of them and a value valueCells.
	maxCells   = 5_000_000
	linkCells  = 24
	valueCells = 16
	// maxSources is the distinct sources that one link gathers before the rest
	// go under "other". The store then keeps the largest of them.
	maxSources = 4 * store.LinkShares
)

var profileDimensions = [...]tally.Dimension{tally.Country, tally.Device, tally.Browser, tally.System}

// valueID is the index in sums.values of a dimension's value.
type valueID uint32

type cell struct {
	value  valueID
	clicks uint32
}

// groupKey is what the links of a group have in common.
type groupKey struct {
	owner    link.Owner
	channel  string
	campaign string
	quarter  store.Quarter
}

type group struct {
	groupKey
	number store.CampaignNumber
}

// linkSum is one link's clicks in one quarter of an hour.
type linkSum struct {
	subject store.Subject
	group   *group
	tally.Total
	sources, profile []cell
	// hashes has one for each click that had one, and each is a cell.
	hashes []uint64
}

// visitors returns no figure unless every click had a hash.
func (sum *linkSum) visitors() tally.Visitors {
	if int64(len(sum.hashes)) != sum.Clicks {
		return ""
	}
	var set tally.VisitorSet
	for _, hash := range sum.hashes {
		set.Add(hash)
	}
	return set.Encode()
}

// sums adds clicks up. Values are numbered, so that a click costs two look-ups
// in small maps, one in a large one, and a few short scans.
type sums struct {
	links    map[string]*linkSum
	groups   map[groupKey]*group
	values   []tally.Share
	ids      [tally.Known]map[string]valueID
	profiles map[string][len(profileDimensions)]valueID
	lost     lossCounts
	cells    int
}

func newSums() *sums {
	s := &sums{
		links:    make(map[string]*linkSum),
		lost:     make(lossCounts),
		groups:   make(map[groupKey]*group),
		profiles: make(map[string][len(profileDimensions)]valueID),
	}
	for d := range s.ids {
		s.ids[d] = make(map[string]valueID)
	}
	return s
}

func (s *sums) full() bool { return s.cells >= maxCells }

func (s *sums) add(c *click) {
	if c.lost > 0 {
		s.lost[c.quarter] += c.lost
		return
	}
	sum := s.links[string(c.key)]
	if sum == nil {
		sum = &linkSum{subject: store.LinkSubject(store.ID(c.id)), group: s.groupOf(c)}
		s.links[string(c.key)] = sum
		s.cells += linkCells
	}
	if c.bot {
		sum.Bots++
		return
	}
	if c.fellBack {
		sum.profile = s.count(sum.profile, s.id(tally.Fallbacks, nil))
		return
	}
	if len(c.rule) > 0 {
		sum.profile = s.count(sum.profile, s.id(tally.Rule, c.rule))
	}
	sum.Add(tally.Total{Clicks: 1, First: c.second, Last: c.second})
	if c.hash != 0 {
		sum.hashes = append(sum.hashes, c.hash)
		s.cells++
	}
	source, known := s.ids[tally.Source][string(c.source)]
	if !known || !increment(sum.sources, source) {
		if len(sum.sources) >= maxSources {
			source = s.id(tally.Source, []byte(tally.Other))
		} else if !known {
			source = s.id(tally.Source, c.source)
		}
		sum.sources = s.count(sum.sources, source)
	}
	for _, value := range s.profile(c.profile) {
		sum.profile = s.count(sum.profile, value)
	}
}

func (s *sums) groupOf(c *click) *group {
	key := groupKey{owner: c.owner, channel: string(c.channel), campaign: string(c.campaign), quarter: c.quarter}
	g := s.groups[key]
	if g == nil {
		g = &group{groupKey: key, number: store.NumberOf(key.campaign)}
		s.groups[key] = g
	}
	return g
}

func increment(cells []cell, value valueID) bool {
	for i := range cells {
		if cells[i].value == value {
			cells[i].clicks++
			return true
		}
	}
	return false
}

func (s *sums) count(cells []cell, value valueID) []cell {
	if increment(cells, value) {
		return cells
	}
	if cells == nil {
		cells = make([]cell, 0, len(profileDimensions))
	}
	s.cells++
	return append(cells, cell{value: value, clicks: 1})
}

func (s *sums) id(d tally.Dimension, name []byte) valueID {
	id, known := s.ids[d][string(name)]
	if !known {
		id = valueID(len(s.values))
		s.values = append(s.values, tally.Share{Dimension: d, Name: string(name)})
		s.ids[d][s.values[id].Name] = id
		s.cells += valueCells
	}
	return id
}

func (s *sums) profile(encoded []byte) [len(profileDimensions)]valueID {
	values, known := s.profiles[string(encoded)]
	if !known {
		r := reader{data: encoded}
		for i, d := range profileDimensions {
			values[i] = s.id(d, r.text())
		}
		s.profiles[string(encoded)] = values
		s.cells += valueCells
	}
	return values
}

// ship passes the sums to send: the links' in the order of their keys, which
// keeps the store's writes close together, and then the groups'.
func (s *sums) ship(sift sieve, send func([]store.Count) error) error {
	links := make([]*linkSum, 0, len(s.links))
	for _, sum := range s.links {
		links = append(links, sum)
	}
	slices.SortFunc(links, func(a, b *linkSum) int {
		return cmp.Or(cmp.Compare(a.subject, b.subject), cmp.Compare(a.group.quarter, b.group.quarter))
	})
	if err := sift.emptySums(links); err != nil {
		return err
	}
	totals := newGroupSums(s.values)
	var counts []store.Count
	for _, sum := range links {
		yield.IfDue()
		if len(counts) == shipmentSize {
			if err := send(counts); err != nil {
				return err
			}
			counts = make([]store.Count, 0, shipmentSize)
		}
		g := sum.group
		count := store.Count{Subject: sum.subject, Quarter: g.quarter, Owner: g.owner, Channel: g.channel, Campaign: g.number}
		count.Add(totals.take(sum))
		counts = append(counts, count)
	}
	// The groups go with the last links, so that under a light load a click shows
	// for its link and its groups at the same moment.
	for chunk := range slices.Chunk(slices.Concat(counts, totals.counts(), s.lost.counts()), shipmentSize) {
		if err := send(chunk); err != nil {
			return err
		}
	}
	return nil
}
