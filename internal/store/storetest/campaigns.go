package storetest

import (
	"slices"
	"strings"
	"time"

	"duan/internal/link"
	"duan/internal/store"
	"duan/internal/store/tally"
)

var campaignChecks = []check{
	{"PartsComeInOrder", partsComeInOrder},
	{"CountEachStoredLinkOnce", campaignsCountEachStoredLinkOnce},
	{"CountALinkAsClickedOnce", campaignsCountALinkAsClickedOnce},
	{"AndExternalIDsFindTheirLinks", campaignsAndExternalIDsFindTheirLinks},
}

func rowIn(place store.PartPlace) *store.Row {
	r := newRow()
	r.Owner, r.Campaign, r.Channel = place.Owner, place.Name, place.Channel
	return r
}

func (t fixture) insertAny(rows ...*store.Row) {
	t.Helper()
	_, err := t.store.Insert(t.Context(), rows)
	t.must(err)
}

func (t fixture) wantParts(q store.PartQuery, want ...store.CampaignPart) {
	t.Helper()
	got := pageThrough(t, 2, func(last store.CampaignPart) ([]store.CampaignPart, error) {
		page := q
		page.Limit = 2
		if last.Owner != 0 {
			page.After = last.PartPlace
		}
		return t.store.CampaignParts(t.Context(), page)
	})
	if !slices.Equal(got, want) {
		t.Errorf("the parts for %+v are %+v, want %+v", q, got, want)
	}
}

func partsComeInOrder(t fixture) {
	longest := strings.Repeat("\U0001F600", link.MaxLabel)
	var all []store.CampaignPart
	for _, place := range []store.PartPlace{
		{Owner: 9, Name: "Spring"}, {Owner: 9, Name: "spring"}, {Owner: 9, Name: "spring", Channel: "sms"},
		{Owner: 9, Name: "spring 2"}, {Owner: 9, Name: longest, Channel: longest}, {Owner: 16, Name: "spring", Channel: "微信"},
	} {
		t.insertAny(rowIn(place), newRow())
		all = append(all, store.CampaignPart{PartPlace: place, Links: 1})
	}
	t.wantParts(store.PartQuery{}, all...)
	t.wantParts(store.PartQuery{Owner: 16}, all[5])
	t.wantParts(store.PartQuery{Name: "spring"}, all[1], all[2], all[5])
	t.wantParts(store.PartQuery{Owner: 9, Name: "spring"}, all[1], all[2])
	t.wantParts(store.PartQuery{After: store.PartPlace{Owner: 9, Name: "spring", Channel: store.PastChannels}}, all[3:]...)
}

func campaignsCountEachStoredLinkOnce(t fixture) {
	place := store.PartPlace{Owner: 20, Name: "once", Channel: "sms"}
	first := rowIn(place)
	first.Token = newToken()
	refused, refusedElsewhere := rowIn(place), rowIn(store.PartPlace{Owner: 20, Name: "never"})
	refused.Token, refusedElsewhere.Token = first.Token, first.Token
	t.insertAny(first)
	later, anothers := rowIn(place), rowIn(store.PartPlace{Owner: 23, Name: "once"})
	later.CreatedAt, anothers.CreatedAt = first.CreatedAt.Add(time.Hour), first.CreatedAt.Add(-time.Hour)
	t.insertAny(first, refused, refusedElsewhere, later, anothers)
	start, err := t.store.CampaignStart(t.Context(), 20, "once")
	if err != nil || !start.Equal(first.CreatedAt) {
		t.Errorf("the campaign started at %v, %v; want %v", start, err, first.CreatedAt)
	}
	t.race(func(int) error {
		_, err := t.store.Insert(t.Context(), []*store.Row{rowIn(place), rowIn(place)})
		return err
	})
	t.wantParts(store.PartQuery{Owner: 20}, store.CampaignPart{PartPlace: place, Links: 2 + 2*racers})
}

// visitsTo returns the counts that a node ships for visits to a campaign's link.
func visitsTo(r *store.Row, quarter store.Quarter, clicks, bots int64) []store.Count {
	own := count(store.LinkSubject(r.ID), quarter, clicks, bots)
	if bots > 0 {
		scanner := tally.Bot{Kind: tally.Scanner, Sign: tally.Sweep}
		own.Shares = append(own.Shares, tally.Share{Dimension: tally.Bots, Name: scanner.Name(), Clicks: 1})
	}
	own.Owner, own.Channel, own.Campaign = r.Owner, r.Channel, store.NumberOf(r.Campaign)
	return []store.Count{own, {Subject: own.Part().Subject(), Quarter: quarter, Tally: own.Tally}}
}

func campaignsCountALinkAsClickedOnce(t fixture) {
	place := store.PartPlace{Owner: 21, Name: "clicked"}
	raced, twice, previewed := rowIn(place), rowIn(place), rowIn(place)
	t.insertAny(raced, twice, previewed, rowIn(place))
	t.ship(visitsTo(previewed, day0, 0, 1)...)
	t.ship(visitsTo(twice, day0, 0, 1)...)
	t.ship(append(visitsTo(twice, day0+1, 1, 0), visitsTo(twice, day0+2, 2, 0)...)...)
	t.race(func(int) error {
		shipment := store.Shipment{Sender: newSender(), Number: 1, Counts: visitsTo(raced, day0, 1, 0)}
		if err := t.store.AddCounts(t.Context(), shipment); err != nil {
			return err
		}
		return t.store.AddCounts(t.Context(), shipment)
	})
	t.wantParts(store.PartQuery{Owner: 21}, store.CampaignPart{PartPlace: place, Links: 4, Clicked: 2, Clicks: 3 + racers, Bots: 2, Scanners: 2})

	other := rowIn(store.PartPlace{Owner: 21, Name: "other"})
	t.insertAny(other)
	t.ship(visitsTo(other, day0, 99, 0)...)
	top, err := t.store.Top(t.Context(), store.TopQuery{Span: always, Campaign: store.NumberOf(place.Name), Limit: 10})
	t.must(err)
	if len(top) != 2 || top[0].ID != raced.ID || top[1].ID != twice.ID {
		t.Errorf("the campaign's most clicked links are %+v", top)
	}
}

func campaignsAndExternalIDsFindTheirLinks(t fixture) {
	r := rowIn(store.PartPlace{Owner: 22, Name: "found"})
	r.ExternalID, r.Tags = "客户-7", []string{"found"}
	r.Metadata = link.Metadata{"city": "上海"}
	t.insertAny(r)
	t.wantRows("List by campaign", t.list(store.Query{Campaign: "found"}), r)
	t.wantRows("List by external id", t.list(store.Query{ExternalID: "客户-7"}), r)

	r.ExternalID, r.Tags = "8", nil
	t.must(t.tryUpdate(r))
	r.Version++
	t.wantRows("List by the old id", t.list(store.Query{ExternalID: "客户-7"}))
	t.wantRows("List by the new id", t.list(store.Query{ExternalID: "8"}), r)
	t.wantRows("List by campaign", t.list(store.Query{Campaign: "found"}), r)
	t.wantParts(store.PartQuery{Owner: 22}, store.CampaignPart{PartPlace: r.Part(), Links: 1})
}
