package stats

import (
	"cmp"
	"slices"
	"strings"

	"duan/internal/store"
	"duan/internal/store/tally"
)

// maxHeld bounds the values of a dimension that are held while adding up.
const maxHeld = 20_000

// sum adds counts up for a report.
type sum struct {
	calendar *calendar
	tally.Total
	// first is the earliest quarter with a visit, or the calendar's start.
	first     store.Quarter
	buckets   map[store.Quarter]int64
	visitors  visitorSums
	fallbacks int64
	shares    [tally.Dimensions]map[string]*int64
}

func newSum(c *calendar) *sum {
	s := &sum{calendar: c, first: c.From, buckets: make(map[store.Quarter]int64), visitors: newVisitorSums(c)}
	for d := range s.shares {
		s.shares[d] = make(map[string]*int64)
	}
	return s
}

func (s *sum) add(c store.Count) {
	// Whether or not the store has merged an old day yet, it is read as merged.
	if c.Quarter < s.calendar.merged {
		c.Quarter = s.calendar.days.start(c.Quarter)
	}
	s.first = min(s.first, c.Quarter)
	s.Add(c.Total)
	s.buckets[c.Quarter] += c.Clicks
	s.visitors.add(c)
	for _, share := range c.Shares {
		s.count(share)
	}
	if _, isLink := c.Subject.Link(); isLink && c.Clicks > 0 {
		s.count(tally.Share{Dimension: tally.Channel, Name: cmp.Or(c.Channel, tally.NoChannel), Clicks: c.Clicks})
	}
}

func (s *sum) count(share tally.Share) {
	if share.Dimension == tally.Fallbacks {
		s.fallbacks += share.Clicks
		return
	}
	held := s.shares[share.Dimension]
	if n := held[share.Name]; n != nil {
		*n += share.Clicks
		return
	}
	held[strings.Clone(share.Name)] = new(share.Clicks)
	if len(held) > maxHeld {
		kept := s.largest(share.Dimension, maxHeld/4)
		clear(held)
		for _, k := range kept {
			held[k.Name] = new(k.Clicks)
		}
	}
}

// countAbsent adds the clicks that have no value in a dimension, for which nothing is stored.
func (s *sum) countAbsent(d tally.Dimension) {
	rest := s.Clicks
	for _, n := range s.shares[d] {
		rest -= *n
	}
	if name := d.Breakdown().Absent; rest > 0 && name != "" {
		s.count(tally.Share{Dimension: d, Name: name, Clicks: rest})
	}
}

// largest returns up to limit named values and the rest as "other", largest first.
func (s *sum) largest(d tally.Dimension, limit int) []Share {
	var all tally.Tally
	for name, n := range s.shares[d] {
		all.Shares = append(all.Shares, tally.Share{Dimension: d, Name: name, Clicks: *n})
	}
	slices.SortFunc(all.Shares, tally.Compare)
	kept := all.Trim(limit).Shares
	slices.SortFunc(kept, tally.LargestFirst)
	shares := make([]Share, len(kept))
	for i, k := range kept {
		shares[i] = Share{Name: k.Name, Clicks: k.Clicks}
	}
	return shares
}

func (s *sum) report() (r Report, err error) {
	c := s.calendar
	c.reachBack(s.first)
	series, err := c.series()
	if err != nil {
		return Report{}, err
	}
	for q, n := range s.buckets {
		series.at(q).Clicks += n
	}
	r.Series = series.points
	r.Covered, r.Clicks, r.Bots = c.covered(), s.Clicks, s.Bots
	s.visitors.fill(&r, series)
	r.FirstClickAt = s.FirstAt().In(c.zone)
	r.LastClickAt = s.LastAt().In(c.zone)
	r.Fallbacks = s.fallbacks
	for d := range tally.Dimensions {
		s.countAbsent(d)
		r.Shares[d] = s.largest(d, d.Breakdown().Listed)
	}
	return r, nil
}
