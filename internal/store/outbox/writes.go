package outbox

import (
	"context"
	"time"

	"duan/internal/link"
	"duan/internal/store"
	"duan/internal/store/ledger"
)

// announced is a store's links, whose inserts and updates cause events.
type announced struct {
	store.Links
	outbox *Outbox
}

// Announcing returns links whose inserts and updates cause events.
func (o *Outbox) Announcing(links store.Links) store.Links { return announced{Links: links, outbox: o} }

func (a announced) Insert(ctx context.Context, rows []*store.Row) ([]bool, error) {
	insert := func() ([]bool, error) { return a.Links.Insert(ctx, rows) }
	if !a.outbox.wants(LinkCreated) {
		return insert()
	}
	events := make([]Event, len(rows))
	for i, row := range rows {
		events[i] = Event{Domain: row.Domain, Code: row.Code, Micros: row.CreatedAt.UnixMicro()}
	}
	return a.outbox.around(ctx, LinkCreated, events, insert)
}

func (a announced) UpdateMany(ctx context.Context, revisions []store.Revision) ([]bool, error) {
	update := func() ([]bool, error) { return a.Links.UpdateMany(ctx, revisions) }
	if !a.outbox.wants(LinkChanged) {
		return update()
	}
	events := make([]Event, len(revisions))
	for i, r := range revisions {
		events[i] = Event{Domain: r.Old.Domain, Code: r.Old.Code, Micros: a.outbox.now().UnixMicro(), Version: r.Old.Version + 1}
	}
	return a.outbox.around(ctx, LinkChanged, events, update)
}

// Report runs the write that files a report on a link.
func (o *Outbox) Report(ctx context.Context, ref link.Ref, id string, at time.Time, write func() error) error {
	if !o.wants(ReportCreated) {
		return write()
	}
	event := Event{Domain: ref.Domain, Code: ref.Code, Micros: at.UnixMicro(), Report: id}
	_, err := o.around(ctx, ReportCreated, []Event{event}, func() ([]bool, error) { return []bool{true}, write() })
	return err
}

// Conversions runs a write of orders, which reports for each whether it is new.
func (o *Outbox) Conversions(ctx context.Context, orders []*ledger.Order, write func() ([]bool, error)) error {
	if !o.wants(ConversionCreated) {
		_, err := write()
		return err
	}
	events := make([]Event, len(orders))
	for i, order := range orders {
		events[i] = Event{Micros: order.CreatedAt.UnixMicro(), Order: order.Key}
	}
	_, err := o.around(ctx, ConversionCreated, events, write)
	return err
}
