package query

import (
	"context"
	"slices"

	"duan/internal/store/ledger"

	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/service/links"
	"duan/internal/store"
)

// lookedUpAtOnce bounds the destinations that are in memory, which may be long.
const lookedUpAtOnce = 250

// LookupClicks returns the clicks of each short URL in turn. Another owner's link
// is reported just as a missing one is.
func (s *Service) LookupClicks(ctx context.Context, actor accounts.Actor, shortURLs []string) ([]link.Clicks, error) {
	if err := actor.May(accounts.Read); err != nil {
		return nil, err
	}
	if err := links.CheckBatchSize(len(shortURLs)); err != nil {
		return nil, err
	}
	answers := make([]link.Clicks, len(shortURLs))
	ids := make([]store.ID, 0, len(shortURLs))
	places := make([]int, 0, len(shortURLs))
	for i, shortURL := range shortURLs {
		if ref, isOurs := s.links.RefOf(shortURL); isOurs {
			ids = append(ids, s.links.Keys.ID(ref))
			places = append(places, i)
		}
	}
	for some := range slices.Chunk(ids, lookedUpAtOnce) {
		rows, err := s.store.GetMany(ctx, some)
		if err != nil {
			return nil, err
		}
		totals, err := s.store.Totals(ctx, some)
		if err != nil {
			return nil, err
		}
		sales, err := ledger.LinkTotals(ctx, s.store, some)
		if err != nil {
			return nil, err
		}
		for i, row := range rows {
			if row == nil || !actor.Sees(row.Owner) {
				continue
			}
			answers[places[i]] = link.Clicks{
				Found:          true,
				Deleted:        row.Deleted,
				Clicks:         totals[i].Clicks,
				ImportedClicks: row.ImportedClicks,
				FirstClickAt:   row.FirstClick(totals[i].FirstAt()),
				LastClickAt:    row.LastClick(totals[i].LastAt()),
				Sales:          sales[i].Sales,
			}
		}
		places = places[len(some):]
	}
	return answers, nil
}
