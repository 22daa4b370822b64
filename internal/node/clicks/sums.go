package clicks

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"duan/internal/link"
	"duan/internal/store"
	"duan/internal/store/click"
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
	// maxCombinations is how many one link gathers before the rest are counted in each dimension apart.
	maxCombinations = 2048
)

// valueID is the index in sums.values of a dimension's value.
type valueID uint32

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
	// shares has all that is neither a combination nor a source.
	combinations, sources, shares cells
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

// summing says how a segment's format has its clicks summed.
type summing struct {
	// undated is set if its clicks have only their quarter, and no second.
	undated bool
	// apart is set if each dimension is counted by itself, and no combinations.
	apart bool
}

// sumUp passes some clicks, summed, to send, a shipment at a time.
func sumUp(clicks source, how summing, findLost lostLinkFinder, send func([]store.Count) error) error {
	sums := newSums(how)
	err := clicks(func(c *click.Decoded) error {
		sums.add(c)
		if sums.cells < maxCells {
			return nil
		}
		full := sums
		sums = newSums(how)
		return full.ship(findLost, send)
	})
	if err != nil {
		return err
	}
	return sums.ship(findLost, send)
}

// sums adds clicks up. Values are numbered, so that a click costs a look-up of its link, and one of its combination.
type sums struct {
	summing
	links    map[string]*linkSum
	groups   map[groupKey]*group
	values   []tally.Share
	ids      [tally.Fallbacks + 1]map[string]valueID
	profiles map[string][]valueID
	lost     lossCounts
	// name is room for the name of a combination.
	name  []byte
	cells int
}

func newSums(how summing) *sums {
	s := &sums{
		summing:  how,
		links:    make(map[string]*linkSum),
		groups:   make(map[groupKey]*group),
		profiles: make(map[string][]valueID),
		lost:     make(lossCounts),
	}
	for d := range s.ids {
		s.ids[d] = make(map[string]valueID)
	}
	return s
}

func (s *sums) add(c *click.Decoded) {
	if c.Kind == click.Loss {
		s.lost[c.Quarter()] += c.Lost
		return
	}
	sum := s.links[c.Key]
	if sum == nil {
		sum = &linkSum{subject: store.LinkSubject(c.Link), group: s.groupOf(c)}
		s.links[strings.Clone(c.Key)] = sum
		s.cells += linkCells
	}
	switch c.Kind {
	case click.Bot:
		sum.Bots++
		if c.Bot.Kind != "" {
			s.count(&sum.shares, s.id(tally.Bots, c.Bot.Name()))
		}
	case click.Fallback:
		s.count(&sum.shares, s.id(tally.Fallbacks, ""))
	case click.Person:
		s.addPerson(sum, c)
	}
}

func (s *sums) addPerson(sum *linkSum, c *click.Decoded) {
	if s.undated {
		sum.Clicks++
	} else {
		sum.Add(tally.Total{Clicks: 1, First: c.Second, Last: c.Second})
	}
	if c.Visitor != 0 {
		sum.hashes = append(sum.hashes, c.Visitor)
		s.cells++
	}
	if !s.apart && s.addCombination(sum, &c.Values) {
		return
	}
	if rule := c.Values[tally.Rule]; rule != "" {
		s.count(&sum.shares, s.id(tally.Rule, rule))
	}
	s.addSource(sum, c.Values[tally.Source])
	for _, value := range s.profile(c) {
		s.count(&sum.shares, value)
	}
}

// addCombination reports whether the link had room for it.
func (s *sums) addCombination(sum *linkSum, values *tally.Values) bool {
	s.name = values.AppendCombination(s.name[:0])
	id, known := s.ids[tally.Combinations][string(s.name)]
	if known && sum.combinations.increment(id) {
		return true
	}
	if len(sum.combinations.list) >= maxCombinations {
		return false
	}
	if !known {
		id = s.id(tally.Combinations, string(s.name))
	}
	s.count(&sum.combinations, id)
	return true
}

func (s *sums) addSource(sum *linkSum, name string) {
	source, known := s.ids[tally.Source][name]
	if known && sum.sources.increment(source) {
		return
	}
	if len(sum.sources.list) >= maxSources {
		name = tally.Other
	}
	s.count(&sum.sources, s.id(tally.Source, name))
}

func (s *sums) groupOf(c *click.Decoded) *group {
	key := groupKey{owner: c.Owner, channel: c.Values[tally.Channel], campaign: c.Campaign, quarter: c.Quarter()}
	g := s.groups[key]
	if g == nil {
		key.channel, key.campaign = strings.Clone(key.channel), strings.Clone(key.campaign)
		g = &group{groupKey: key, number: store.NumberOf(key.campaign)}
		s.groups[key] = g
	}
	return g
}

func (s *sums) count(in *cells, value valueID) {
	if !in.increment(value) {
		in.add(value)
		s.cells++
	}
}

func (s *sums) id(d tally.Dimension, name string) valueID {
	id, known := s.ids[d][name]
	if !known {
		id, name = valueID(len(s.values)), strings.Clone(name)
		s.values = append(s.values, tally.Share{Dimension: d, Name: name})
		s.ids[d][name] = id
		s.cells += valueCells
	}
	return id
}

// profile returns a click's values in the dimensions of click.Profile.
func (s *sums) profile(c *click.Decoded) []valueID {
	values, known := s.profiles[c.ProfileKey]
	if known {
		return values
	}
	for _, d := range click.Profile {
		if c.Values[d] != "" || d.Breakdown().Absent == "" {
			values = append(values, s.id(d, c.Values[d]))
		}
	}
	s.profiles[strings.Clone(c.ProfileKey)] = values
	s.cells += valueCells
	return values
}

// ship passes the sums to send: the links' in the order of their keys, which
// keeps the store's writes close together, and then the groups'.
func (s *sums) ship(findLost lostLinkFinder, send func([]store.Count) error) error {
	links := s.orderedLinks()
	if err := findLost.emptySums(links); err != nil {
		return err
	}
	totals := newGroupSums(s.values)
	var counts []store.Count
	for _, sum := range links {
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

// orderedLinks sorts by the first bytes of each subject, kept beside its pointer, so
// that few comparisons have to fetch a sum from memory.
func (s *sums) orderedLinks() []*linkSum {
	type keyed struct {
		start uint64
		sum   *linkSum
	}
	all := make([]keyed, 0, len(s.links))
	for _, sum := range s.links {
		var start [8]byte
		copy(start[:], sum.subject)
		all = append(all, keyed{binary.BigEndian.Uint64(start[:]), sum})
	}
	slices.SortFunc(all, func(a, b keyed) int {
		if a.start != b.start {
			return cmp.Compare(a.start, b.start)
		}
		return cmp.Or(cmp.Compare(a.sum.subject, b.sum.subject), cmp.Compare(a.sum.group.quarter, b.sum.group.quarter))
	})
	links := make([]*linkSum, len(all))
	for i, k := range all {
		links[i] = k.sum
	}
	return links
}
