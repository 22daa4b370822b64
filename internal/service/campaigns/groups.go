package campaigns

import (
	"cmp"
	"context"
	"hash/maphash"
	"iter"
	"maps"
	"slices"
	"strings"

	"duan/internal/service/accounts"
	"duan/internal/store"
)

const (
	// ByChannel groups links by their channel, where any other name is one in their metadata.
	ByChannel = "channel"
	// MaxGroups is the most values that links can be compared by.
	MaxGroups = 1000
	// maxGrouped bounds the memory for telling people apart to about 160 MB.
	maxGrouped = 10_000_000
	// maxNames is the most names of metadata that are listed.
	maxNames = 100
)

// Audience counts the distinct ids of some links. A link with no id is one person, and a deleted one none.
type Audience struct {
	People        int64 `json:"people" doc:"Distinct ids. A link with no id is one person."`
	ClickedPeople int64 `json:"clickedPeople" doc:"Those who clicked any of their links."`
}

// PeopleRate returns the share of people who clicked, as a percentage.
func (p Audience) PeopleRate() string {
	return Figures{Links: p.People, ClickedLinks: p.ClickedPeople}.Rate()
}

// Group is the links of a campaign that have one value.
type Group struct {
	Name string `json:"name" doc:"Empty for the links that have no value."`
	Figures
	Audience
	Verdict Verdict `json:"verdict,omitempty" enum:"higher,lower,chance,too-few" doc:"How its share of people who clicked compares with that of the other groups."`
}

// Groups is a campaign's links by some value, the largest group first.
type Groups struct {
	Groups []Group `json:"groups" nullable:"false"`
	Audience
	Names []string `json:"names" nullable:"false" doc:"Up to 100 names in the links' metadata."`
}

// HasSales reports whether any group has a conversion or revenue.
func (g Groups) HasSales() bool { return slices.ContainsFunc(g.Groups, Group.HasSales) }

// Comparison says what to compare. With neither field, it is the channels.
type Comparison struct {
	// By is a name in the links' metadata, or ByChannel.
	By string
	// Against is another campaign of the same owner.
	Against string
}

// Compare reads all of a campaign's links, and sums them in groups.
func (s *Service) Compare(ctx context.Context, actor accounts.Actor, c *Campaign, asked Comparison) (Groups, error) {
	if asked.Against == "" {
		return s.groupBy(ctx, actor, c, cmp.Or(asked.By, ByChannel))
	}
	if asked.By != "" {
		return Groups{}, errByAndAgainst.New().In("against")
	}
	other, err := s.Get(ctx, actor, c.Filter().Whose, asked.Against)
	if err != nil {
		return Groups{}, err
	}
	return s.sideBySide(ctx, actor, c, &other)
}

// groupBy compares a campaign's links by their channel, or by a name in their metadata.
func (s *Service) groupBy(ctx context.Context, actor accounts.Actor, c *Campaign, by string) (Groups, error) {
	valueOf := func(row *store.Row) string { return row.Metadata[by] }
	if by == ByChannel {
		valueOf = func(row *store.Row) string { return row.Channel }
	}
	g := newGrouper()
	if err := s.addToGroups(ctx, actor, c, g, valueOf); err != nil {
		return Groups{}, err
	}
	groups := g.finish()
	if by != ByChannel && !g.hasName(by) {
		return Groups{}, errNoSuchName.New(by, strings.Join(append([]string{ByChannel}, groups.Names...), ", ")).In("by")
	}
	slices.SortFunc(groups.Groups, func(a, b Group) int { return cmp.Or(cmp.Compare(b.Links, a.Links), cmp.Compare(a.Name, b.Name)) })
	return groups, nil
}

// sideBySide compares two campaigns, as one group each.
func (s *Service) sideBySide(ctx context.Context, actor accounts.Actor, first, second *Campaign) (Groups, error) {
	if first.Name == second.Name {
		return Groups{}, errSameCampaign.New().In("against")
	}
	g := newGrouper()
	for _, c := range []*Campaign{first, second} {
		if err := s.addToGroups(ctx, actor, c, g, func(*store.Row) string { return c.Name }); err != nil {
			return Groups{}, err
		}
	}
	return g.finish(), nil
}

func (s *Service) addToGroups(ctx context.Context, actor accounts.Actor, c *Campaign, g *grouper, valueOf func(*store.Row) string) error {
	if c.Links > maxGrouped {
		return errTooManyToGroup.New(maxGrouped)
	}
	g.members = slices.Grow(g.members, int(c.Links))
	return s.walk(ctx, actor, c, func(row *store.Row, total linkTotal) error { return g.add(valueOf(row), row, total) })
}

// grouper sums links into groups.
type grouper struct {
	groups []Group
	places map[string]uint16
	names  map[string]bool
	seed   maphash.Seed
	// members has one for each link that is not deleted.
	members []member
}

type member struct {
	person  uint64
	group   uint16
	clicked bool
}

func newGrouper() *grouper {
	return &grouper{groups: []Group{}, places: make(map[string]uint16), names: make(map[string]bool), seed: maphash.MakeSeed()}
}

func (g *grouper) add(value string, row *store.Row, total linkTotal) error {
	place, known := g.places[value]
	if !known {
		if len(g.groups) == MaxGroups {
			return errTooManyGroups.New(MaxGroups).In("by")
		}
		place = uint16(len(g.groups))
		g.places[value] = place
		g.groups = append(g.groups, Group{Name: value})
	}
	g.groups[place].addLink(total)
	if !row.Deleted {
		g.members = append(g.members, member{person: personOf(g.seed, row), group: place, clicked: total.Clicks > 0})
	}
	for name := range row.Metadata {
		if len(g.names) < maxNames {
			g.names[name] = true
		}
	}
	return nil
}

// hasName reports whether any link had the name that the groups were made by.
func (g *grouper) hasName(by string) bool {
	return g.names[by] || slices.ContainsFunc(g.groups, func(group Group) bool { return group.Name != "" })
}

func (f *Figures) addLink(total linkTotal) {
	f.Links++
	f.Clicks += total.Clicks
	f.ConvertedLinks += min(total.Conversions, 1)
	f.AddSales(total.Sales)
	if total.Clicks > 0 {
		f.ClickedLinks++
	}
}

// finish counts the people.
func (g *grouper) finish() Groups {
	all := Groups{Groups: g.groups, Names: append([]string{}, slices.Sorted(maps.Keys(g.names))...)}
	slices.SortFunc(g.members, func(a, b member) int { return cmp.Or(cmp.Compare(a.person, b.person), cmp.Compare(a.group, b.group)) })
	for person := range runs(g.members, func(a, b member) bool { return a.person == b.person }) {
		all.addPerson(person)
		for inGroup := range runs(person, func(a, b member) bool { return a.group == b.group }) {
			all.Groups[inGroup[0].group].addPerson(inGroup)
		}
	}
	judge(all.Groups)
	return all
}

func (p *Audience) addPerson(links []member) {
	p.People++
	if slices.ContainsFunc(links, func(m member) bool { return m.clicked }) {
		p.ClickedPeople++
	}
}

// runs splits members wherever two neighbours are not the same.
func runs(members []member, same func(a, b member) bool) iter.Seq[[]member] {
	return func(yield func([]member) bool) {
		for start, end := 0, 1; start < len(members); end++ {
			if end < len(members) && same(members[start], members[end]) {
				continue
			}
			if !yield(members[start:end]) {
				return
			}
			start = end
		}
	}
}
