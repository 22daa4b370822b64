// Package campaigns says how the links of a campaign have done. A campaign is no
// more than a name that some of an owner's links have, so nothing makes or removes one.
// The package also keeps shares: public pages of the sums of a campaign or a link.
package campaigns

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/service/query"
	"duan/internal/store"
	"duan/internal/store/tally"
)

const (
	// MaxPage is the most campaigns in a page.
	MaxPage = 1000
	// MaxChannels is the most channels that a campaign lists. Its sums cover all.
	MaxChannels = 100
	// maxClickedParts is the most channels in which a campaign's last click is looked for.
	maxClickedParts = 1000
)

// Figures are the links of a campaign or of one of its channels, and their clicks.
type Figures struct {
	Links        int64 `json:"links"`
	ClickedLinks int64 `json:"clickedLinks" doc:"Links that a person has clicked. Imported clicks do not count."`
	Clicks       int64 `json:"clicks" doc:"Visits by people."`
	Converted
}

// Rate returns the click-through rate, as a percentage.
func (f Figures) Rate() string {
	return strconv.FormatFloat(100*float64(f.ClickedLinks)/float64(max(f.Links, 1)), 'f', 1, 64) + "%"
}

// ConversionRate returns the share of links that have a conversion, as a percentage.
func (f Figures) ConversionRate() string {
	return Figures{Links: f.Links, ClickedLinks: f.ConvertedLinks}.Rate()
}

// Channel is the part of a campaign that was sent in one way.
type Channel struct {
	Name string `json:"name" doc:"Empty for the links that have no channel."`
	Figures
}

// Campaign is an owner's links that have one campaign's name.
type Campaign struct {
	Name           string     `json:"name"`
	Owner          string     `json:"owner"`
	RemovedOwnerID link.Owner `json:"removedOwnerID,omitempty" doc:"Set if the owner has been removed. Filter by it, since the name may now be another's."`
	Team           string     `json:"team,omitempty" doc:"The owner again, if that is a team."`
	Figures
	CreatedAt   time.Time `json:"createdAt,omitzero" doc:"When its first link was made."`
	LastClickAt time.Time `json:"lastClickAt,omitzero" doc:"Left out until a person has clicked."`
	Bots        int64     `json:"bots"`
	Scanners    int64     `json:"scanners" doc:"That part of the bots which posed as browsers."`
	Channels    []Channel `json:"channels" nullable:"false" doc:"The first 100, by name."`

	// owner has the campaign now. Its links may be stored under others too, who have
	// handed theirs over, and first is the lowest of all those ids.
	owner, first link.Owner
	// storedUnder are the owners that have some of its links, and clicked the parts that have clicks.
	storedUnder []link.Owner
	clicked     []store.Subject
	parts       []store.PartKey
}

// OwnerID returns whose campaign it is.
func (c *Campaign) OwnerID() link.Owner { return c.owner }

// OwnerFilter returns the link.Whose.Owner that means the campaign's owner.
func (c Campaign) OwnerFilter() string { return link.OwnerFilter(c.Owner, c.RemovedOwnerID) }

// Filter returns the filter of the campaign's links.
func (c *Campaign) Filter() link.Filter {
	// A name can pass to a new user, and an id cannot.
	return link.Filter{Campaign: c.Name, Whose: link.Whose{Owner: strconv.FormatInt(int64(c.owner), 10)}}
}

func (f *Figures) add(part store.CampaignPart) {
	f.Links += part.Links
	f.ClickedLinks += part.Clicked
	f.Clicks += part.Clicks
}

func (c *Campaign) add(part store.CampaignPart) {
	c.Figures.add(part)
	c.parts = append(c.parts, part.Key())
	c.Bots += part.Bots
	c.Scanners += part.Scanners
	if !slices.Contains(c.storedUnder, part.Owner) {
		c.storedUnder = append(c.storedUnder, part.Owner)
	}
	if part.Clicks > 0 && len(c.clicked) < maxClickedParts {
		c.clicked = append(c.clicked, part.Key().Subject())
	}
	i, found := slices.BinarySearchFunc(c.Channels, part.Channel, func(known Channel, name string) int {
		return strings.Compare(known.Name, name)
	})
	if !found {
		c.Channels = slices.Insert(c.Channels, i, Channel{Name: part.Channel})
	}
	c.Channels[i].add(part)
	c.Channels = c.Channels[:min(len(c.Channels), MaxChannels)]
}

// Page is a part of a list of campaigns.
type Page struct {
	Campaigns []Campaign `json:"campaigns" nullable:"false"`
	Next      string     `json:"next,omitempty"`
}

// Store is what campaigns are read from.
type Store interface {
	store.Campaigns
	store.Counts
	store.Records
}

// Service reads campaigns. It is safe for concurrent use.
type Service struct {
	store    Store
	accounts *accounts.Accounts
	query    *query.Service
}

// New returns the service.
func New(s Store, accounts *accounts.Accounts, query *query.Service) *Service {
	return &Service{store: s, accounts: accounts, query: query}
}

// Get returns a campaign. If nobody is named, that is the actor's own. An admin
// who has none of that name gets another's, provided that only one has it.
func (s *Service) Get(ctx context.Context, actor accounts.Actor, whose link.Whose, name string) (Campaign, error) {
	if err := actor.May(accounts.Read); err != nil {
		return Campaign{}, err
	}
	name, err := link.CleanText("campaign", name, link.MaxLabel)
	if err != nil {
		return Campaign{}, err
	}
	if name == "" {
		return Campaign{}, errNoSuchCampaign.New(name)
	}
	visible, err := s.accounts.Visible(ctx, actor, whose)
	if err != nil {
		return Campaign{}, err
	}
	tries := []accounts.Owners{visible}
	if visible == nil {
		tries = []accounts.Owners{s.accounts.Holdings(actor.ID), nil}
	}
	for _, owners := range tries {
		found, err := s.read(ctx, owners, store.PartQuery{Name: name}, 2)
		switch {
		case err != nil:
			return Campaign{}, err
		case len(found) > 1:
			return Campaign{}, errCampaignOfSeveral.New(name).In("owner")
		case len(found) == 1:
			err := s.addTimes(ctx, &found[0])
			return found[0], err
		}
	}
	return Campaign{}, errNoSuchCampaign.New(name)
}

// addTimes fills in when a campaign was started and last clicked.
func (s *Service) addTimes(ctx context.Context, c *Campaign) error {
	for _, owner := range c.storedUnder {
		start, err := s.store.CampaignStart(ctx, owner, c.Name)
		if err != nil {
			return err
		}
		if c.CreatedAt.IsZero() || !start.IsZero() && start.Before(c.CreatedAt) {
			c.CreatedAt = start
		}
	}
	return s.addLastClick(ctx, c)
}

// addLastClick reads back in growing steps, so that a busy campaign's older counts are left unread.
func (s *Service) addLastClick(ctx context.Context, c *Campaign) error {
	var total tally.Total
	now := store.QuarterOf(time.Now())
	span := store.Span{To: math.MaxInt32}
	for back := store.Quarter(8); len(c.clicked) > 0 && total.Clicks == 0 && span.To > 0; back *= 4 {
		span.From = max(0, now-back)
		err := s.store.ReadCounts(ctx, c.clicked, span, func(count store.Count) { total.Add(count.Total) })
		if err != nil {
			return err
		}
		span.To = span.From
	}
	c.LastClickAt = total.LastAt()
	return nil
}
