package campaigns

import (
	"context"
	"hash/maphash"
	"maps"
	"slices"
	"time"

	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/store"
	"duan/internal/store/tally"
)

// peopleMemory is about the most bytes of people that are held at once. A larger
// campaign is read several times, each for a share of its people.
const peopleMemory = 48 << 20

// Person is the links of a campaign that have one id, or one link that has none.
type Person struct {
	// ID is empty if the owner gave none.
	ID string
	// Links are oldest first.
	Links []PersonsLink
	tally.Total
	link.Sales
}

// PersonsLink is one of a person's links, with their clicks on it.
type PersonsLink struct {
	link.Ref
	Channel  string
	Metadata link.Metadata
	Clicks   int64
}

// Roster is the people of a campaign. Deleted links are left out.
type Roster struct {
	// Names are the first 100 in the links' metadata, sorted.
	Names []string

	service  *Service
	actor    accounts.Actor
	campaign *Campaign
	readings uint64
}

// Roster reads a campaign once, to learn what is kept of its people.
func (s *Service) Roster(ctx context.Context, actor accounts.Actor, c *Campaign) (*Roster, error) {
	const linkOverhead, nameOverhead = 250, 150
	names := make(map[string]bool)
	bytes := 0
	err := s.query.Walk(ctx, actor, c.Filter(), func(rows []*store.Row) error {
		for _, row := range rows {
			bytes += linkOverhead + len(row.ExternalID) + row.Metadata.Size() + nameOverhead*len(row.Metadata)
			for name := range row.Metadata {
				if len(names) < maxNames {
					names[name] = true
				}
			}
		}
		return nil
	})
	return &Roster{
		Names: slices.Sorted(maps.Keys(names)), service: s, actor: actor, campaign: c, readings: uint64(1 + bytes/peopleMemory),
	}, err
}

// Each passes each person to visit. Within one reading, they come in the order in which they got their first link.
func (r *Roster) Each(ctx context.Context, visit func(*Person) error) error {
	seed := maphash.MakeSeed()
	for reading := range r.readings {
		people, err := r.read(ctx, seed, reading)
		if err != nil {
			return err
		}
		for _, person := range people {
			if err := visit(person); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Roster) read(ctx context.Context, seed maphash.Seed, reading uint64) ([]*Person, error) {
	type found struct {
		Person
		since time.Time
	}
	people := make(map[uint64]*found)
	err := r.service.walk(ctx, r.actor, r.campaign, func(row *store.Row, total linkTotal) error {
		key := personOf(seed, row)
		if row.Deleted || key%r.readings != reading {
			return nil
		}
		p := people[key]
		if p == nil {
			p = new(found)
			people[key] = p
		}
		if link.IsCustomerID(row.ExternalID) {
			p.ID = row.ExternalID
		}
		p.since = row.CreatedAt
		p.Add(total.Total)
		p.AddSales(total.Sales)
		p.Links = append(p.Links, PersonsLink{Ref: row.Ref, Channel: row.Channel, Metadata: row.Metadata, Clicks: total.Clicks})
		return nil
	})
	var sorted []*Person
	for _, p := range slices.SortedFunc(maps.Values(people), func(a, b *found) int { return a.since.Compare(b.since) }) {
		slices.Reverse(p.Links)
		sorted = append(sorted, &p.Person)
	}
	return sorted, err
}
