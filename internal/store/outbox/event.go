package outbox

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/store"
	"duan/internal/store/ledger"
	"duan/internal/store/sequence"
)

// Type is a kind of event. Programs depend on the names.
type Type string

// The types. Clicks do not pass through the outbox, since they have a journal.
const (
	LinkCreated   Type = "link.created"
	LinkChanged   Type = "link.changed"
	LinkClicked   Type = "link.clicked"
	ReportCreated Type = "report.created"

	ConversionCreated Type = "conversion.created"
)

// Types lists them all.
var Types = []Type{LinkCreated, LinkChanged, LinkClicked, ReportCreated, ConversionCreated}

var queueKinds = map[Type]store.Kind{
	LinkCreated:   store.KindLinkCreated,
	LinkChanged:   store.KindLinkChanged,
	ReportCreated: store.KindReportCreated,

	ConversionCreated: store.KindConversionCreated,
}

// Event says which link something happened to, and when. It holds nothing that an
// erasure must reach: the link is read when the event is sent.
type Event struct {
	Domain string `json:"domain,omitempty"`
	Code   string `json:"code"`
	// Micros is the time, which for a new link is that of its creation.
	Micros int64 `json:"at"`
	// Version is the one that a change gave the link.
	Version int64 `json:"version,omitempty"`
	// Report is a new report's id.
	Report string `json:"report,omitempty"`
	// Order is a new conversion's key, and is kept only until every webhook has had it. Such an event names no link.
	Order ledger.Key `json:"order,omitempty"`
}

// Ref returns the event's link.
func (e Event) Ref() link.Ref { return link.Ref{Domain: e.Domain, Code: e.Code} }

// Time returns when the event happened.
func (e Event) Time() time.Time { return time.UnixMicro(e.Micros).UTC() }

// ID is the same however often an event is queued.
func (e Event) ID() string {
	hash := sha256.Sum256(fmt.Appendf(nil, "%q %q %d %d %s%s", e.Domain, e.Code, e.Micros, e.Version, e.Report, e.Order))
	return hex.EncodeToString(hash[:12])
}

// NoNote is the note of a queue's entries.
type NoNote struct{}

// Queue is the events of one type, in the store.
type Queue = sequence.Log[NoNote]

// EventsOf returns the events of one of a queue's entries, or none if it has been trimmed.
func EventsOf(e sequence.Entry[NoNote]) (events []Event, err error) {
	data, err := e.Items()
	if err != nil || len(data) == 0 {
		return nil, err
	}
	if err := json.Unmarshal(data, &events); err != nil {
		return nil, fault.Permanent(err)
	}
	if len(events) != e.Count {
		return nil, fault.Permanent(fmt.Errorf("an entry of %d events holds %d", e.Count, len(events)))
	}
	return events, nil
}
