package stats

import (
	"context"
	"sync/atomic"
	"time"

	"duan/internal/service/accounts"
	"duan/internal/store"
	"duan/internal/store/audit"
)

// ZoneSetting names a time zone.
type ZoneSetting struct {
	Zone string `json:"zone" maxLength:"100" example:"Asia/Shanghai" doc:"An IANA time zone."`
}

// CheckZone returns an error unless a field named zone is empty or holds a time zone.
func CheckZone(name string) error {
	if !IsZone(name) {
		return errBadZone.New(name).In("zone")
	}
	return nil
}

// Zone is the store's time zone, in whose days visitors are counted and old clicks are merged.
// It is UTC until someone chooses. It is safe for concurrent use.
type Zone struct {
	store store.Store
	audit *audit.Log
	now   func() time.Time
	// known is the store's record, as this node last saw it.
	known atomic.Pointer[days]
}

// OpenZone reads a store's zone. If given is not empty, the store gets that one first.
func OpenZone(ctx context.Context, s store.Store, given string, log *audit.Log, now func() time.Time) (*Zone, error) {
	z := &Zone{store: s, audit: log, now: now}
	if given != "" {
		_, err := z.change(ctx, given, true)
		return z, err
	}
	// With a record, a later change knows that this node may be merging.
	_, err := store.Modify(ctx, s, store.KindSystem, daysRecord, func(d *days) error {
		if len(d.Eras) > 0 {
			return store.ErrUnchanged
		}
		return d.resolve()
	})
	if err != nil {
		return nil, err
	}
	return z, z.Refresh(ctx)
}

// Refresh takes up a change that another node has made.
func (z *Zone) Refresh(ctx context.Context) error {
	d, err := loadDays(ctx, z.store)
	if err == nil {
		z.known.Store(&d)
	}
	return err
}

// Location returns the zone. It does no I/O.
func (z *Zone) Location() *time.Location { return z.known.Load().latest().location }

// IsChosen reports whether anyone has named a zone yet.
func (z *Zone) IsChosen() bool { return z.known.Load().isChosen() }

// Get returns the zone's name.
func (z *Zone) Get(ctx context.Context, actor accounts.Actor) (ZoneSetting, error) {
	if err := actor.May(accounts.Read); err != nil {
		return ZoneSetting{}, err
	}
	err := z.Refresh(ctx)
	return ZoneSetting{Zone: z.Location().String()}, err
}

// Set changes the zone for every node. Days that are merged already keep theirs.
func (z *Zone) Set(ctx context.Context, actor accounts.Actor, to ZoneSetting) (ZoneSetting, error) {
	return to, z.changeAs(ctx, actor, to.Zone, true)
}

// Suggest is Set for a store whose zone nobody has chosen. It leaves any other alone.
func (z *Zone) Suggest(ctx context.Context, actor accounts.Actor, zone string) error {
	return z.changeAs(ctx, actor, zone, false)
}

func (z *Zone) changeAs(ctx context.Context, actor accounts.Actor, zone string, overrule bool) error {
	if err := actor.MayAdminister(); err != nil {
		return err
	}
	changed, err := z.change(ctx, zone, overrule)
	if changed {
		z.audit.Note(ctx, audit.Entry{User: actor.Name, Action: "zone.set", Target: zone})
	}
	return err
}

func (z *Zone) change(ctx context.Context, zone string, overrule bool) (changed bool, err error) {
	if zone == "" || !IsZone(zone) {
		return false, errBadZone.New(zone).In("zone")
	}
	_, err = store.Modify(ctx, z.store, store.KindSystem, daysRecord, func(d *days) error {
		before := *d
		if err := before.resolve(); err != nil {
			return err
		}
		changed = before.latest().Zone != zone
		if before.isChosen() && (!changed || !overrule) {
			changed = false
			return store.ErrUnchanged
		}
		return d.setZone(ctx, z.store, zone, z.now())
	})
	if err != nil {
		return false, err
	}
	return changed, z.Refresh(ctx)
}
