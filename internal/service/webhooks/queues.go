package webhooks

import (
	"context"
	"encoding/json"
	"iter"
	"time"

	"duan/internal/store/clicklog"
	"duan/internal/store/outbox"
	"duan/internal/store/sequence"
)

const (
	// maxItems is the most in a delivery.
	maxItems = 1000
	// maxScanned is the most events that are looked through for one delivery.
	maxScanned = 10 * maxItems
	// maxBytes is the most that its items take, unless it has only one. With the rest of
	// the body that is under 64 kB, which web frameworks accept by default.
	maxBytes = 63_000
	// linksAtOnce bounds the memory of reading links, each of which can be 100 KB.
	linksAtOnce = 50
	// clicksAtOnce is about as many clicks as fit in a delivery.
	clicksAtOnce = 150
)

// item is one event, ready to be sent.
type item struct {
	id   string
	json json.RawMessage
	// lines take the place of json for a chat.
	lines []string
}

// sizeOf returns how many bytes of a body some items take, with their commas.
func sizeOf(items []item) (size int) {
	for _, it := range items {
		size += len(it.json) + 1
	}
	return size
}

// batch is the items of one delivery, and the positions that they cover.
type batch struct {
	stretch
	items []item
	// damage, if set, is why the events at those positions cannot be decoded. There are then no items.
	damage error
}

// queue is the events of one type.
type queue interface {
	End(ctx context.Context) (sequence.Position, error)
	Seek(ctx context.Context, after time.Time) (sequence.Position, error)
	// read returns up to limit bytes of items from the start of a stretch, or else one larger
	// item. It leaves out what the audience may not read or does not want.
	read(ctx context.Context, wanted stretch, who audience, limit int) (batch, error)
	// trim removes the events before a position.
	trim(ctx context.Context, needed sequence.Position) error
}

func newQueues(config Config, summaries summaryQueue) map[outbox.Type]queue {
	source := itemSource{
		outbox: config.Outbox, links: config.Links, reports: config.Reports, clicks: config.Clicks,
		conversions: config.Conversions,
	}
	ofEvents := func(t outbox.Type, items itemsOf[outbox.NoNote]) queue {
		return newEventQueue(config.Outbox.Queue(t), items)
	}
	return map[outbox.Type]queue{
		outbox.LinkCreated:       ofEvents(outbox.LinkCreated, source.ofLinks),
		outbox.LinkChanged:       ofEvents(outbox.LinkChanged, source.ofLinks),
		outbox.ReportCreated:     ofEvents(outbox.ReportCreated, source.ofReports),
		outbox.ConversionCreated: ofEvents(outbox.ConversionCreated, source.ofConversions),
		WeeklySummary:            summaries,
		outbox.LinkClicked: clickQueue{
			reader: reader[clicklog.Note]{Log: config.ClickLog.Log, step: clicksAtOnce, items: source.ofClicks, check: checkClicks},
			log:    config.ClickLog,
			isDue:  config.Clicks.IsDue,
		},
	}
}

// queuesOf yields the queues that a webhook wants, less those of a newer release.
func (s *Service) queuesOf(h *hook) iter.Seq2[outbox.Type, queue] {
	return func(yield func(outbox.Type, queue) bool) {
		for _, t := range h.Events {
			if q := s.queues[t]; q != nil && !yield(t, q) {
				return
			}
		}
	}
}

// itemsOf returns the items of an entry from index low up to high.
type itemsOf[N any] func(ctx context.Context, e sequence.Entry[N], low, high int, who audience) ([]item, error)

type reader[N any] struct {
	*sequence.Log[N]
	// step is how many items are made at once.
	step  int
	items itemsOf[N]
	// check returns an error if an entry cannot be decoded.
	check func(sequence.Entry[N]) error
}

func (r reader[N]) read(ctx context.Context, wanted stretch, who audience, limit int) (batch, error) {
	b := batch{stretch: stretch{From: wanted.From, To: wanted.From}}
	step := sequence.Position(r.step)
	size := 0
	hasRoom := func() bool { return b.To < wanted.To && b.To-b.From < maxScanned && len(b.items) < maxItems }
	err := r.Walk(ctx, wanted.From, func(e sequence.Entry[N]) (bool, error) {
		b.To = min(max(b.To, e.Start), wanted.To)
		for hasRoom() && b.To < e.End() {
			room := sequence.Position(maxItems - len(b.items))
			to := min(b.To+step, b.To+room, wanted.To, e.End())
			low, high := e.Within(b.To, to)
			more, err := r.items(ctx, e, low, high, who)
			if err != nil {
				return false, r.skipIfDamaged(&b, e, err)
			}
			grown := size + sizeOf(more)
			switch {
			case grown <= limit || len(b.items)+len(more) == 1:
				b.items = append(b.items, more...)
				b.To = to
				size = grown
			case size > limit/2 || to-b.To == 1:
				return false, nil
			default:
				step = (to - b.To) / 2
			}
		}
		return hasRoom(), nil
	})
	return b, err
}

// skipIfDamaged returns err, unless the entry itself is at fault, which no retry would mend.
// A batch that has begun then ends before the entry, and an empty one covers it.
func (r reader[N]) skipIfDamaged(b *batch, e sequence.Entry[N], err error) error {
	damage := r.check(e)
	if damage == nil {
		return err
	}
	if b.To == b.From {
		b.To = e.End()
		b.damage = damage
	}
	return nil
}

func checkEvents(e eventEntry) error {
	_, err := outbox.EventsOf(e)
	return err
}

func checkClicks(e clicklog.Entry) error {
	_, err := clicklog.ClicksOf(e)
	return err
}

func newEventQueue(log *outbox.Queue, items itemsOf[outbox.NoNote]) eventQueue {
	return eventQueue{reader[outbox.NoNote]{Log: log, step: linksAtOnce, items: items, check: checkEvents}}
}

type eventQueue struct {
	reader[outbox.NoNote]
}

func (q eventQueue) trim(ctx context.Context, needed sequence.Position) error {
	return q.Trim(ctx, func(e sequence.Entry[outbox.NoNote]) bool { return e.End() <= needed })
}

// clickQueue is also the kept clicks, so a block stays for as long as either needs it.
type clickQueue struct {
	reader[clicklog.Note]
	log   *clicklog.Log
	isDue func(clicklog.Entry) bool
}

func (q clickQueue) trim(ctx context.Context, needed sequence.Position) error {
	return q.log.Trim(ctx, func(e clicklog.Entry) bool { return e.End() <= needed && q.isDue(e) })
}
