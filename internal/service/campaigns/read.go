package campaigns

import (
	"cmp"
	"context"

	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/store"
)

type campaignKey struct {
	owner link.Owner
	name  string
}

// read returns up to limit campaigns of some owners. One that a handover has left in
// pieces is returned whole, at the place of its first piece.
func (s *Service) read(ctx context.Context, owners accounts.Owners, query store.PartQuery, limit int) ([]Campaign, error) {
	found := []Campaign{}
	completed := make(map[campaignKey]bool)
	for _, query.Owner = range owners.Each() {
		for rest := query; len(found) < limit; {
			wanted := limit - len(found)
			pieces, err := s.readPieces(ctx, rest, wanted)
			if err != nil {
				return nil, err
			}
			for _, piece := range pieces {
				rest.After = store.PartPlace{Owner: piece.first, Name: piece.Name, Channel: store.PastChannels}
				// Pieces come in order, so only the first that is met can be the campaign's first.
				key := campaignKey{owner: piece.owner, name: piece.Name}
				if completed[key] {
					continue
				}
				completed[key] = true
				whole, err := s.complete(ctx, piece)
				if err != nil {
					return nil, err
				}
				if whole.first == piece.first || !owners.Has(whole.first) {
					found = append(found, whole)
				}
			}
			if len(pieces) < wanted {
				break
			}
		}
	}
	return found, s.addSales(ctx, found)
}

// readPieces returns up to limit sums of the parts that have one name and are stored under one owner.
func (s *Service) readPieces(ctx context.Context, query store.PartQuery, limit int) (pieces []Campaign, err error) {
	err = store.EachPart(ctx, s.store, query, func(part store.CampaignPart) bool {
		last := len(pieces) - 1
		if last < 0 || pieces[last].first != part.Owner || pieces[last].Name != part.Name {
			if len(pieces) == limit {
				return false
			}
			holder := s.accounts.Holder(part.Owner)
			pieces = append(pieces, Campaign{
				Name: part.Name, Owner: holder.Name, RemovedOwnerID: holder.RemovedID, Team: holder.Team,
				owner: holder.ID, first: part.Owner,
			})
		}
		pieces[len(pieces)-1].add(part)
		return true
	})
	return pieces, err
}

// complete returns the campaign that a piece belongs to.
func (s *Service) complete(ctx context.Context, piece Campaign) (Campaign, error) {
	owners := s.accounts.Holdings(piece.owner)
	if len(owners) == 1 {
		return piece, nil
	}
	whole := Campaign{Name: piece.Name, Owner: piece.Owner, RemovedOwnerID: piece.RemovedOwnerID, Team: piece.Team, owner: piece.owner}
	err := store.EachPart(ctx, s.store, store.PartQuery{Name: piece.Name}, func(part store.CampaignPart) bool {
		if owners.Has(part.Owner) {
			whole.first = cmp.Or(whole.first, part.Owner)
			whole.add(part)
		}
		return true
	})
	return whole, err
}
