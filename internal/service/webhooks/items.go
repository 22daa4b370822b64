package webhooks

import (
	"context"
	"encoding/json"
	"time"

	"duan/internal/service/conversions"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/service/abuse"
	"duan/internal/service/links"
	"duan/internal/service/stats"
	"duan/internal/store"
	"duan/internal/store/audit"
	"duan/internal/store/clicklog"
	"duan/internal/store/outbox"
	"duan/internal/store/sequence"
)

// LinkEvent is an item of link.created or link.changed. The link is as it is when the
// item is sent.
type LinkEvent struct {
	ID   string    `json:"id"`
	Time time.Time `json:"time"`
	link.View
}

// itemSource turns what is queued into what is sent.
type itemSource struct {
	outbox      *outbox.Outbox
	links       *links.Service
	reports     *abuse.Reports
	clicks      *stats.KeptClicks
	conversions *conversions.Service
}

type eventEntry = sequence.Entry[outbox.NoNote]

func appendItem[T LinkEvent | abuse.Report | stats.Click | conversions.Conversion](items []item, id string, value *T) ([]item, error) {
	data, err := json.Marshal(value)
	return append(items, item{id: id, json: data}), fault.Permanent(err)
}

// withLinks returns those of an entry's events whose links exist, and those links.
func (s itemSource) withLinks(ctx context.Context, e eventEntry, low, high int) ([]outbox.Event, []link.View, error) {
	all, err := outbox.EventsOf(e)
	if err != nil || len(all) == 0 {
		return nil, nil, err
	}
	found, err := s.outbox.LinksOf(ctx, all[low:high])
	if err != nil {
		return nil, nil, err
	}
	var events []outbox.Event
	var rows []*store.Row
	for i, row := range found {
		if row != nil {
			events, rows = append(events, all[low+i]), append(rows, row)
		}
	}
	views, err := s.links.Views(ctx, rows...)
	return events, views, err
}

func (s itemSource) ofLinks(ctx context.Context, e eventEntry, low, high int, _ time.Time) ([]item, error) {
	events, views, err := s.withLinks(ctx, e, low, high)
	if err != nil {
		return nil, err
	}
	var items []item
	for i, event := range events {
		value := LinkEvent{ID: event.ID(), Time: event.Time(), View: views[i]}
		items, err = appendItem(items, value.ID, &value)
		if err != nil {
			return nil, err
		}
	}
	return items, nil
}

// ofReports gives a report that has been dismissed since without its reason.
func (s itemSource) ofReports(ctx context.Context, e eventEntry, low, high int, _ time.Time) (items []item, _ error) {
	events, views, err := s.withLinks(ctx, e, low, high)
	if err != nil {
		return nil, err
	}
	for i, event := range events {
		view := &views[i]
		report, err := s.reports.Get(ctx, event.Report)
		if fault.Is(err, fault.NotFound) {
			report = abuse.Report{Code: view.Code, Domain: view.Domain, ShortURL: view.ShortURL, LongURL: view.LongURL}
			report.Stamp = audit.Stamp{ID: event.Report, Time: event.Time()}
		} else if err != nil {
			return nil, err
		}
		report.Owner = view.Owner
		if items, err = appendItem(items, report.ID, &report); err != nil {
			return nil, err
		}
	}
	return items, nil
}

// ofConversions leaves out those that have been deleted since.
func (s itemSource) ofConversions(ctx context.Context, e eventEntry, low, high int, _ time.Time) (items []item, _ error) {
	events, err := outbox.EventsOf(e)
	if err != nil || len(events) == 0 {
		return nil, err
	}
	orders, err := s.outbox.OrdersOf(ctx, events[low:high])
	if err != nil {
		return nil, err
	}
	for i, order := range orders {
		if order == nil {
			continue
		}
		items, err = appendItem(items, events[low+i].ID(), new(s.conversions.View(order)))
		if err != nil {
			return nil, err
		}
	}
	return items, nil
}

func (s itemSource) ofClicks(ctx context.Context, e clicklog.Entry, low, high int, since time.Time) ([]item, error) {
	clicks, err := s.clicks.Between(ctx, e, low, high)
	if err != nil {
		return nil, err
	}
	var items []item
	for i := range clicks {
		click := &clicks[i]
		if click.Time.Unix() < since.Unix() {
			continue
		}
		items, err = appendItem(items, click.ID, click)
		if err != nil {
			return nil, err
		}
	}
	return items, nil
}
