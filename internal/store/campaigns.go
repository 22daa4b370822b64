package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"time"

	"duan/internal/link"
)

// CampaignNumber stands for a campaign's name where space matters. It is 47 bits
// of a hash, which SQLite keeps in 6 bytes. 0 is no campaign.
type CampaignNumber int64

// NumberOf returns the number of a campaign's name. It is part of the stored format.
func NumberOf(campaign string) CampaignNumber {
	if campaign == "" {
		return 0
	}
	sum := sha256.Sum256([]byte(campaign))
	return CampaignNumber(binary.BigEndian.Uint64(sum[:])>>17 | 1)
}

// PartKey names a part of a campaign: one owner's links in one channel, or in none.
type PartKey struct {
	Campaign CampaignNumber
	Owner    link.Owner
	Channel  string
}

// Compare orders keys, so that all transactions take their rows in one order.
func (k PartKey) Compare(other PartKey) int {
	return cmp.Or(cmp.Compare(k.Campaign, other.Campaign), cmp.Compare(k.Owner, other.Owner), cmp.Compare(k.Channel, other.Channel))
}

// Subject returns what the part's clicks are summed for.
func (k PartKey) Subject() Subject {
	return Subject(fmt.Sprintf("c%d/%x/%s", k.Owner, int64(k.Campaign), k.Channel))
}

// PartPlace is a place in the order of parts: by owner, campaign and channel.
type PartPlace struct {
	Owner   link.Owner
	Name    string
	Channel string
}

// Key returns the key of the part at p.
func (p PartPlace) Key() PartKey {
	return PartKey{Campaign: NumberOf(p.Name), Owner: p.Owner, Channel: p.Channel}
}

// PastChannels is a PartPlace.Channel that follows every channel, since it is no UTF-8.
const PastChannels = "\xff"

// Part returns the part of a campaign that the row is in.
func (r *Row) Part() PartPlace {
	return PartPlace{Owner: r.Owner, Name: r.Campaign, Channel: r.Channel}
}

// Part returns the part of a campaign that a link's count belongs to.
func (c *Count) Part() PartKey {
	return PartKey{Campaign: c.Campaign, Owner: c.Owner, Channel: c.Channel}
}

// CampaignPart is the figures of a part of a campaign, for all time.
type CampaignPart struct {
	PartPlace
	// Links includes those that have been deleted.
	Links int64
	// Clicked is the links that have a click by a person in their counts.
	Clicked      int64
	Clicks, Bots int64
	// Scanners is a part of Bots.
	Scanners int64
}

// PartQuery selects parts. Owner and Name narrow it if they are set.
type PartQuery struct {
	Owner link.Owner
	Name  string
	// After skips the parts up to and including it.
	After PartPlace
	Limit int
}

// Campaigns gives the figures of campaigns. They follow from Insert and AddCounts,
// so a copy of the links and counts has them too.
type Campaigns interface {
	// CampaignParts returns, in order, up to q.Limit parts that have links.
	CampaignParts(ctx context.Context, q PartQuery) ([]CampaignPart, error)
	// CampaignStart returns when an owner's first link in a campaign was made, or the zero time.
	CampaignStart(ctx context.Context, owner link.Owner, name string) (time.Time, error)
}

// partsAtOnce is how many parts EachPart reads at a time.
const partsAtOnce = 100

// EachPart passes the parts that q selects to visit, until that returns false.
func EachPart(ctx context.Context, s Campaigns, q PartQuery, visit func(CampaignPart) bool) error {
	q.Limit = partsAtOnce
	for {
		parts, err := s.CampaignParts(ctx, q)
		if err != nil {
			return err
		}
		for _, part := range parts {
			if !visit(part) {
				return nil
			}
			q.After = part.PartPlace
		}
		if len(parts) < q.Limit {
			return nil
		}
	}
}
