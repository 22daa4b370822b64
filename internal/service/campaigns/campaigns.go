// Package campaigns says how the links of a campaign have done. A campaign is no
// more than a name that some of an owner's links have, so nothing makes or removes one.
package campaigns

import (
	"context"
	"encoding/base64"
	"strconv"
	"strings"
	"unicode/utf8"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/service/links"
	"duan/internal/store"
)

const (
	// MaxPage is the most campaigns in a page.
	MaxPage = 1000
	// MaxChannels is the most channels that a campaign lists. Its sums cover all.
	MaxChannels = 100
)

// Figures are the links of a campaign or of one of its channels, and their clicks.
type Figures struct {
	Links        int64 `json:"links"`
	ClickedLinks int64 `json:"clickedLinks" doc:"Links that a person has clicked. Imported clicks do not count."`
	Clicks       int64 `json:"clicks" doc:"Visits by people."`
}

// Rate returns the click-through rate, as a percentage.
func (f Figures) Rate() string {
	return strconv.FormatFloat(100*float64(f.ClickedLinks)/float64(max(f.Links, 1)), 'f', 1, 64) + "%"
}

// Channel is the part of a campaign that was sent in one way.
type Channel struct {
	Name string `json:"name" doc:"Empty for the links that have no channel."`
	Figures
}

// Campaign is an owner's links that have one campaign's name.
type Campaign struct {
	Name  string `json:"name"`
	Owner string `json:"owner"`
	Figures
	Bots     int64     `json:"bots"`
	Channels []Channel `json:"channels" nullable:"false" doc:"The first 100, by name."`

	owner link.Owner
}

// OwnerID returns whose campaign it is.
func (c *Campaign) OwnerID() link.Owner { return c.owner }

// Filter returns the filter of the campaign's links.
func (c *Campaign) Filter() link.Filter {
	// A name can pass to a new user, and an id cannot.
	return link.Filter{Campaign: c.Name, Owner: strconv.FormatInt(int64(c.owner), 10)}
}

func (c *Campaign) add(part store.CampaignPart) {
	c.Links += part.Links
	c.ClickedLinks += part.Clicked
	c.Clicks += part.Clicks
	c.Bots += part.Bots
	if len(c.Channels) < MaxChannels {
		figures := Figures{Links: part.Links, ClickedLinks: part.Clicked, Clicks: part.Clicks}
		c.Channels = append(c.Channels, Channel{Name: part.Channel, Figures: figures})
	}
}

// Page is campaigns, by owner and then by name.
type Page struct {
	Campaigns []Campaign `json:"campaigns" nullable:"false"`
	Next      string     `json:"next,omitempty"`
}

// Service reads campaigns. It is safe for concurrent use.
type Service struct {
	store    store.Campaigns
	accounts *accounts.Accounts
	links    *links.Service
}

// New returns the service.
func New(s store.Campaigns, accounts *accounts.Accounts, links *links.Service) *Service {
	return &Service{store: s, accounts: accounts, links: links}
}

// List returns a page of the campaigns that the actor sees, or of one owner's.
func (s *Service) List(ctx context.Context, actor accounts.Actor, owner, cursor string, limit int) (page Page, err error) {
	if err := actor.May(accounts.Read); err != nil {
		return Page{}, err
	}
	if limit < 1 || limit > MaxPage {
		return Page{}, fault.BadLimit(MaxPage)
	}
	var query store.PartQuery
	if query.Owner, err = s.accounts.Visible(ctx, actor, owner); err != nil {
		return Page{}, err
	}
	if query.After, err = readCursor(cursor); err != nil {
		return Page{}, err
	}
	found, more, err := s.read(ctx, query, limit)
	page.Campaigns = found
	if more {
		page.Next = cursorAfter(&found[len(found)-1])
	}
	return page, err
}

// read returns up to limit campaigns, and whether more follow.
func (s *Service) read(ctx context.Context, query store.PartQuery, limit int) (found []Campaign, more bool, err error) {
	found = []Campaign{}
	err = store.EachPart(ctx, s.store, query, func(part store.CampaignPart) bool {
		last := len(found) - 1
		if last < 0 || found[last].owner != part.Owner || found[last].Name != part.Name {
			if len(found) == limit {
				more = true
				return false
			}
			found = append(found, Campaign{Name: part.Name, Owner: s.accounts.Name(part.Owner), owner: part.Owner})
		}
		found[len(found)-1].add(part)
		return true
	})
	return found, more, err
}

// Get returns a campaign. If no owner is named, that is the actor's own. An admin
// who has none of that name gets another user's, provided that only one has it.
func (s *Service) Get(ctx context.Context, actor accounts.Actor, owner, name string) (Campaign, error) {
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
	visible, err := s.accounts.Visible(ctx, actor, owner)
	if err != nil {
		return Campaign{}, err
	}
	owners := []link.Owner{visible}
	if visible == 0 {
		owners = []link.Owner{actor.ID, 0}
	}
	for _, owner := range owners {
		found, more, err := s.read(ctx, store.PartQuery{Owner: owner, Name: name}, 1)
		switch {
		case err != nil:
			return Campaign{}, err
		case more:
			return Campaign{}, errCampaignOfSeveral.New(name).In("owner")
		case len(found) == 1:
			return found[0], nil
		}
	}
	return Campaign{}, errNoSuchCampaign.New(name)
}

func cursorAfter(c *Campaign) string {
	return base64.RawURLEncoding.EncodeToString([]byte(strconv.FormatInt(int64(c.owner), 10) + "/" + c.Name))
}

func readCursor(cursor string) (store.PartPlace, error) {
	if cursor == "" {
		return store.PartPlace{}, nil
	}
	data, err := base64.RawURLEncoding.DecodeString(cursor)
	if err != nil || !utf8.Valid(data) {
		return store.PartPlace{}, fault.BadCursor()
	}
	id, name, _ := strings.Cut(string(data), "/")
	owner, err := strconv.ParseUint(id, 10, 63)
	if err != nil {
		return store.PartPlace{}, fault.BadCursor()
	}
	return store.PartPlace{Owner: link.Owner(owner), Name: name, Channel: store.PastChannels}, nil
}
