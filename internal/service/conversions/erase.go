package conversions

import (
	"context"
	"slices"

	"duan/internal/service/accounts"
	"duan/internal/store"
	"duan/internal/store/ledger"
)

// EraseLinks is the eraser of orders. It takes the ids from those that are credited to the links, and
// from their customers' that are credited to none. The sums stay.
func (s *Service) EraseLinks(ctx context.Context, rows []*store.Row) error {
	var indexes []ledger.Index
	erased := make(map[store.ID]bool)
	for _, row := range rows {
		erased[row.ID] = true
		indexes = append(indexes, ledger.OfLink(row.ID))
		if row.ExternalID != "" {
			indexes = s.appendCustomer(indexes, s.Accounts.Holdings(s.Accounts.Holder(row.Owner).ID), row.ExternalID)
		}
	}
	return s.erase(ctx, indexes, func(o *ledger.Order) bool { return o.Credit == nil || erased[store.ID(o.Credit.Link)] })
}

// EraseCustomer takes the ids from all of a customer's orders, also if they never had a link.
func (s *Service) EraseCustomer(ctx context.Context, owners accounts.Owners, externalID string) error {
	return s.erase(ctx, s.appendCustomer(nil, owners, externalID), func(*ledger.Order) bool { return true })
}

func (s *Service) appendCustomer(indexes []ledger.Index, owners accounts.Owners, externalID string) []ledger.Index {
	for _, owner := range owners.Each() {
		indexes = append(indexes, s.Ledger.OfCustomer(externalID).Of(owner))
	}
	return indexes
}

func (s *Service) erase(ctx context.Context, indexes []ledger.Index, isErased func(*ledger.Order) bool) error {
	// queued are the orders that may be waiting for a retry.
	queued := make(map[ledger.Key]bool)
	err := s.Ledger.Walk(ctx, indexes, func(orders []*ledger.Order) error {
		orders = slices.DeleteFunc(orders, func(o *ledger.Order) bool { return o.IsErased() || !isErased(o) })
		for _, order := range orders {
			if order.ExternalID != "" && isRetried(order) {
				queued[order.Key] = true
			}
		}
		return s.eraseOrders(ctx, keysOfOrders(orders))
	})
	if err != nil || len(queued) == 0 {
		return err
	}
	return s.Ledger.Unschedule(ctx, func(key ledger.Key) bool { return queued[key] })
}

func (s *Service) eraseOrders(ctx context.Context, keys []ledger.Key) error {
	if len(keys) == 0 {
		return nil
	}
	return s.Ledger.Change(ctx, func(tx *ledger.Tx) error {
		if err := tx.Load(keys); err != nil {
			return err
		}
		for _, key := range keys {
			if order := tx.Get(key); order != nil && !order.IsErased() {
				tx.Remove(order)
				tx.Put(s.Ledger.Erased(*order))
			}
		}
		return nil
	})
}
