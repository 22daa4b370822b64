package server

import (
	"time"

	"duan/internal/link/clickid"
	"duan/internal/service/conversions"
)

// maxAttributionWindow bounds the counts that are read for an order.
const maxAttributionWindow = 366 * 24 * time.Hour

func newClickIDs(b base) (clickid.Sealer, error) { return clickid.New(b.secret.Derive("click ids")) }

func startConversions(b base, access *access, events *events) (*conversions.Service, error) {
	clickIDs, err := newClickIDs(b)
	if err != nil {
		return nil, err
	}
	service := conversions.New(conversions.Config{
		Store: b.store, Ledger: events.ledger, Outbox: events.outbox, Accounts: access.accounts, Audit: access.audit,
		Limits: access.limits,
		Site:   b.site.Site, ClickIDs: clickIDs, IDOf: b.keys.ID, Window: time.Duration(b.settings.AttributionWindow), Now: b.now,
	})
	b.every(500*time.Millisecond, "crediting orders to late clicks", service.RetryDue)
	return service, nil
}
