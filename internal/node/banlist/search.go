package banlist

import (
	"slices"
	"strings"
)

// Covering returns the bans on hosts and prefixes that cover a clean URL.
func (b *Bans) Covering(clean string) []Target {
	b.mu.RLock()
	defer b.mu.RUnlock()
	var found []Target
	host, more := siteOf(clean)
	for ; more; _, host, more = strings.Cut(host, ".") {
		if has(b.set.hosts, host) {
			found = append(found, newTarget(ByHost, host))
		}
	}
	normal := normalURL(clean)
	for length := 1; length <= min(len(normal), maxPrefix); length++ {
		if has(b.set.prefixes, normal[:length]) {
			found = append(found, newTarget(ByPrefix, normal[:length]))
		}
	}
	return found
}

// Select returns up to limit of the bans for which match holds, in order. It
// reads every ban, and match must be quick.
func (b *Bans) Select(limit int, match func(kind TargetKind, value string) bool) []Target {
	b.mu.RLock()
	defer b.mu.RUnlock()
	var found []Target
	for _, kind := range []TargetKind{ByOwner, ByCode, ByHost, ByPrefix} {
		for value := range b.set.of(kind) {
			if len(found) == limit {
				break
			}
			if match(kind, value) {
				found = append(found, newTarget(kind, value))
			}
		}
	}
	slices.Sort(found)
	return found
}
