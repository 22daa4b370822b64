// Package banlist keeps every ban in memory, and matches links against them.
package banlist

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"sync/atomic"

	"duan/internal/link"
	"duan/internal/store"
)

// Verdict is what the bans say of a link.
type Verdict uint8

// The verdicts.
const (
	Allowed Verdict = iota
	Banned
	// AskEachVisit is for a link that is not banned, but forwards queries to a
	// host with banned prefixes.
	AskEachVisit
	verdictBits = 2
)

// Bans is every ban, in memory. Bans are matched when a link is visited, so one
// covers a million links without rewriting them. It is safe for concurrent use.
type Bans struct {
	records store.Records
	// epoch changes whenever the bans do, or the holders of links.
	epoch atomic.Uint64

	mu  sync.RWMutex
	set *banSet
	// holder returns who now has the links that are stored under an owner.
	holder func(link.Owner) link.Owner
}

type banSet struct {
	hosts, prefixes, codes, owners map[string]struct{}
	// sites and lengths count the prefixes, to keep the search for them short.
	sites   map[string]int
	lengths [maxPrefix + 1]int
}

func newBanSet() *banSet {
	empty := func() map[string]struct{} { return make(map[string]struct{}) }
	return &banSet{hosts: empty(), prefixes: empty(), codes: empty(), owners: empty(), sites: make(map[string]int)}
}

func has(set map[string]struct{}, value string) bool {
	_, found := set[value]
	return found
}

func (s *banSet) hasOwner(owner link.Owner) bool {
	return owner != 0 && has(s.owners, OwnerTarget(owner).Value())
}

func (s *banSet) of(kind TargetKind) map[string]struct{} {
	switch kind {
	case ByHost:
		return s.hosts
	case ByPrefix:
		return s.prefixes
	case ByCode:
		return s.codes
	}
	return s.owners
}

func (s *banSet) put(t Target, banned bool) {
	set := s.of(t.Kind())
	value, change := t.Value(), 1
	if has(set, value) == banned {
		return
	} else if banned {
		set[value] = struct{}{}
	} else {
		delete(set, value)
		change = -1
	}
	if t.Kind() == ByPrefix {
		s.lengths[len(value)] += change
		if s.sites[site(value)] += change; s.sites[site(value)] == 0 {
			delete(s.sites, site(value))
		}
	}
}

// NewBans returns no bans, until Refresh reads them.
func NewBans(records store.Records) *Bans {
	b := &Bans{records: records, set: newBanSet(), holder: func(owner link.Owner) link.Owner { return owner }}
	b.epoch.Store(1)
	return b
}

// SetHolder says who has whose links, and is called again whenever that may have changed.
func (b *Bans) SetHolder(holder func(link.Owner) link.Owner) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.holder = holder
	b.epoch.Add(1)
}

// Refresh is the changelog.Follower of bans, whose names are their targets.
func (b *Bans) Refresh(ctx context.Context, names []string) error {
	if names == nil {
		return b.reload(ctx)
	}
	records, err := b.records.GetRecords(ctx, store.KindBan, names)
	if err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for i, name := range names {
		b.set.put(Target(name), records[i].Version > 0)
	}
	b.epoch.Add(1)
	return nil
}

func (b *Bans) reload(ctx context.Context) error {
	set := newBanSet()
	err := store.Pages(ctx, b.records, store.RecordQuery{Kind: store.KindBan}, func(page []store.Record) error {
		for _, r := range page {
			set.put(Target(r.Name), true)
		}
		return nil
	})
	if err == nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.set = set
		b.epoch.Add(1)
	}
	return err
}

// Count returns how many bans there are.
func (b *Bans) Count() int64 {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return int64(len(b.set.hosts) + len(b.set.prefixes) + len(b.set.codes) + len(b.set.owners))
}

// Match returns the kind of ban that covers a link or any of its destinations, or 0.
func (b *Bans) Match(l *link.Link) TargetKind {
	b.mu.RLock()
	defer b.mu.RUnlock()
	s := b.set
	switch {
	case b.bannedOwner(l) != 0:
		return ByOwner
	case len(s.codes) > 0 && has(s.codes, CodeTarget(l.Ref).Value()):
		return ByCode
	}
	for destination := range l.Destinations() {
		if kind := s.matchURL(destination); kind != 0 {
			return kind
		}
	}
	return 0
}

// BannedOwner returns the user or team whose ban covers a link, or 0.
func (b *Bans) BannedOwner(l *link.Link) link.Owner {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return b.bannedOwner(l)
}

// bannedOwner needs the lock.
func (b *Bans) bannedOwner(l *link.Link) link.Owner {
	if len(b.set.owners) == 0 {
		return 0
	}
	for _, owner := range append(l.Authors(), l.Owner, b.holder(l.Owner)) {
		if b.set.hasOwner(owner) {
			return owner
		}
	}
	return 0
}

// MatchURL returns the kind of ban that covers a clean URL, or 0.
func (b *Bans) MatchURL(clean string) TargetKind {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return b.set.matchURL(clean)
}

// MatchCode reports whether a code is banned.
func (b *Bans) MatchCode(ref link.Ref) bool {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return len(b.set.codes) > 0 && has(b.set.codes, CodeTarget(ref).Value())
}

func siteOf(clean string) (site string, isHost bool) {
	parts := split(clean)
	return cmp.Or(normalHost(parts.Host), parts.Scheme), parts.Host != ""
}

func (s *banSet) matchURL(clean string) TargetKind {
	if len(s.hosts)+len(s.prefixes) == 0 || clean == "" {
		return 0
	}
	site, more := siteOf(clean)
	for host := site; more; _, host, more = strings.Cut(host, ".") {
		if has(s.hosts, host) {
			return ByHost
		}
	}
	if s.sites[site] == 0 {
		return 0
	}
	normal := normalURL(clean)
	for length := range min(len(normal), maxPrefix) + 1 {
		if s.lengths[length] > 0 && has(s.prefixes, normal[:length]) {
			return ByPrefix
		}
	}
	return 0
}

// CachedVerdict returns the verdict on a cached link. It keeps that in memo, so that
// until the bans change, a visit costs the same however many there are.
func (b *Bans) CachedVerdict(l *link.Link, memo *atomic.Uint64) Verdict {
	epoch := b.epoch.Load()
	if known := memo.Load(); known>>verdictBits == epoch {
		return Verdict(known & (1<<verdictBits - 1))
	}
	verdict := Allowed
	if b.Match(l) != 0 {
		verdict = Banned
	} else if l.ForwardQuery && b.hasPrefixesNear(l) {
		verdict = AskEachVisit
	}
	memo.Store(epoch<<verdictBits | uint64(verdict))
	return verdict
}

// hasPrefixesNear reports whether any of a link's destinations is on a site with banned prefixes.
func (b *Bans) hasPrefixesNear(l *link.Link) bool {
	b.mu.RLock()
	defer b.mu.RUnlock()
	for destination := range l.Destinations() {
		if site, _ := siteOf(destination); b.set.sites[site] > 0 {
			return true
		}
	}
	return false
}
