package campaigns

import (
	"context"
	"slices"

	"duan/internal/link"
	"duan/internal/store"
	"duan/internal/store/ledger"
)

// Converted is the end of the funnel for some links.
type Converted struct {
	ConvertedLinks int64 `json:"convertedLinks,omitempty" doc:"Links that have a conversion."`
	link.Sales
}

func (c *Converted) addTotal(total ledger.Total) {
	c.ConvertedLinks += total.Converted
	c.AddSales(total.Sales)
}

// addSales completes campaigns, which have noted their parts.
func (s *Service) addSales(ctx context.Context, campaigns []Campaign) error {
	var subjects []store.Subject
	for i := range campaigns {
		for _, part := range campaigns[i].parts {
			subjects = append(subjects, part.Subject())
		}
	}
	totals, err := ledger.Totals(ctx, s.store, subjects)
	if err != nil {
		return err
	}
	for i := range campaigns {
		c := &campaigns[i]
		for n, part := range c.parts {
			c.addTotal(totals[n])
			if at := slices.IndexFunc(c.Channels, func(ch Channel) bool { return ch.Name == part.Channel }); at >= 0 {
				c.Channels[at].addTotal(totals[n])
			}
		}
		totals = totals[len(c.parts):]
	}
	return nil
}

// HideSales takes the conversions and the revenue out of a campaign.
func (c *Campaign) HideSales() {
	c.Converted = Converted{}
	for i := range c.Channels {
		c.Channels[i].Converted = Converted{}
	}
}
