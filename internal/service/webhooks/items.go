package webhooks

import (
	"context"
	"encoding/json"
	"time"

	"duan/internal/service/accounts"
	"duan/internal/store/ledger"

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

// appendItem adds an event: its value for a program, or its lines for a chat.
func appendItem[T LinkEvent | abuse.Report | stats.Click | conversions.Conversion | Summary | testItem](
	items []item, to audience, id string, value *T, lines ...string,
) ([]item, error) {
	if to.format() != JSON {
		return append(items, item{id: id, lines: lines}), nil
	}
	data, err := json.Marshal(value)
	return append(items, item{id: id, json: data}), fault.Permanent(err)
}

// withLinks returns those of an entry's events whose links exist and are wanted, and those links.
func (s itemSource) withLinks(ctx context.Context, e eventEntry, low, high int, to audience) ([]outbox.Event, []link.View, error) {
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
		if row != nil && to.wantsLink(row) {
			events, rows = append(events, all[low+i]), append(rows, row)
		}
	}
	views, err := s.links.Views(ctx, rows...)
	return events, views, err
}

func (s itemSource) ofLinks(ctx context.Context, e eventEntry, low, high int, to audience) ([]item, error) {
	events, views, err := s.withLinks(ctx, e, low, high, to)
	if err != nil {
		return nil, err
	}
	var items []item
	for i, event := range events {
		value := LinkEvent{ID: event.ID(), Time: event.Time(), View: views[i]}
		items, err = appendItem(items, to, value.ID, &value, joined(value.ShortURL, value.Campaign, value.Title))
		if err != nil {
			return nil, err
		}
	}
	return items, nil
}

// ofReports gives a report that has been dismissed since without its reason.
func (s itemSource) ofReports(ctx context.Context, e eventEntry, low, high int, to audience) (items []item, _ error) {
	if to.reader.Role != accounts.Admin {
		return nil, nil
	}
	events, views, err := s.withLinks(ctx, e, low, high, to)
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
		if items, err = appendItem(items, to, report.ID, &report, joined(view.Code, view.Domain, view.Owner)); err != nil {
			return nil, err
		}
	}
	return items, nil
}

// ofConversions leaves out those that have been deleted since.
func (s itemSource) ofConversions(ctx context.Context, e eventEntry, low, high int, to audience) (items []item, _ error) {
	events, err := outbox.EventsOf(e)
	if err != nil || len(events) == 0 {
		return nil, err
	}
	orders, err := s.outbox.OrdersOf(ctx, events[low:high])
	if err != nil {
		return nil, err
	}
	for i, order := range orders {
		wanted, err := s.wantsOrder(ctx, to, order)
		if err != nil {
			return nil, err
		}
		if !wanted {
			continue
		}
		view := s.conversions.View(order)
		items, err = appendItem(items, to, events[low+i].ID(), &view, joined(view.ID, order.Money.String(), view.Campaign))
		if err != nil {
			return nil, err
		}
	}
	return items, nil
}

// wantsOrder applies a filter on links to the link that an order is credited to.
func (s itemSource) wantsOrder(ctx context.Context, to audience, order *ledger.Order) (bool, error) {
	switch {
	case order == nil || !to.owners.Has(order.Key.Owner()):
		return false, nil
	case !to.narrowsLinks():
		return true, nil
	case order.Credit == nil:
		return false, nil
	}
	rows, err := s.outbox.LinksOf(ctx, []outbox.Event{{Domain: order.Credit.Domain, Code: order.Credit.Code}})
	return err == nil && rows[0] != nil && to.matches(rows[0]), err
}

// ofClicks gives a chat codes and not short URLs, since its preview of one would be another click.
func (s itemSource) ofClicks(ctx context.Context, e clicklog.Entry, low, high int, to audience) ([]item, error) {
	clicks, err := s.clicks.Between(ctx, e, low, high, to.wantsClick, to.wantsLink)
	if err != nil {
		return nil, err
	}
	var items []item
	for i := range clicks {
		click := &clicks[i]
		line := joined(click.Code, click.Campaign, click.ExternalID)
		if click.Bot {
			line = joined(line, to.wording().bot)
		}
		items, err = appendItem(items, to, click.ID, click, line)
		if err != nil {
			return nil, err
		}
	}
	return items, nil
}
