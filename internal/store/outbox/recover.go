package outbox

import (
	"context"
	"errors"
	"slices"
	"time"

	"duan/internal/store"
	"duan/internal/store/ledger"
)

const (
	// ownTime is how long an intent is left to the node that made it.
	ownTime = 3 * time.Second
	// writeTime is longer than any write is waited for. Until then, an event that has
	// not taken place still may.
	writeTime = 30 * time.Second
)

// Recover queues the events of intents that were left behind, as by a crash. Several
// nodes may run it at once.
func (o *Outbox) Recover(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*storeTimeout)
	defer cancel()
	young, over := intentsFrom(o.now().Add(-ownTime)), intentsFrom(o.now().Add(-writeTime))
	query := store.RecordQuery{Kind: store.KindIntent, After: young, Reverse: true, Limit: 50}
	for {
		records, err := o.store.ListRecords(ctx, query)
		if err != nil || len(records) == 0 {
			return err
		}
		var settled []intent
		for _, r := range records {
			in, err := store.Decode[intent](r)
			if err != nil { // It is reported once and removed, so that it holds up no other.
				return errors.Join(err, o.store.DeleteRecords(ctx, store.KindIntent, r.Name))
			}
			if _, known := queueKinds[in.Type]; !known { // It is for a newer node.
				continue
			}
			done, err := o.tookPlace(ctx, &in)
			if err != nil {
				return err
			}
			if r.Name < over || !slices.Contains(done, false) {
				settled = append(settled, intent{Type: in.Type, Events: those(in.Events, done), name: r.Name})
			}
		}
		if err := o.queue(ctx, settled); err != nil {
			return err
		}
		query.After = records[len(records)-1].Name
	}
}

// tookPlace reports for each event whether the store shows its write.
func (o *Outbox) tookPlace(ctx context.Context, in *intent) ([]bool, error) {
	done := make([]bool, len(in.Events))
	if in.Type == ReportCreated {
		reports, err := o.store.GetRecords(ctx, store.KindReport, []string{in.Events[0].Report})
		done[0] = err == nil && reports[0].Version > 0
		return done, err
	}
	if in.Type == ConversionCreated {
		orders, err := o.OrdersOf(ctx, in.Events)
		for i, order := range orders {
			done[i] = order != nil
		}
		return done, err
	}
	rows, err := o.LinksOf(ctx, in.Events)
	for i, row := range rows {
		e := in.Events[i]
		if in.Type == LinkCreated {
			done[i] = row != nil && row.CreatedAt.UnixMicro() == e.Micros
		} else {
			done[i] = row != nil && row.Version >= e.Version
		}
	}
	return done, err
}

// LinksOf returns each event's link, or nil.
func (o *Outbox) LinksOf(ctx context.Context, events []Event) ([]*store.Row, error) {
	ids := make([]store.ID, len(events))
	for i, e := range events {
		ids[i] = o.idOf(e.Ref())
	}
	return o.store.GetMany(ctx, ids)
}

// OrdersOf returns the order that each event made, or nil.
func (o *Outbox) OrdersOf(ctx context.Context, events []Event) (orders []*ledger.Order, err error) {
	keys := make([]ledger.Key, len(events))
	for i, e := range events {
		keys[i] = e.Order
	}
	orders, err = o.ledger.Get(ctx, keys)
	for i, order := range orders {
		if order != nil && order.CreatedAt.UnixMicro() != events[i].Micros {
			orders[i] = nil
		}
	}
	return orders, err
}
