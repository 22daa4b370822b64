// Package ratelimit limits how often users and addresses may create links, visit
// them, report them, and guess at codes, keys and passwords.
package ratelimit

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"math"
	"net/netip"
	"strconv"
	"time"

	"github.com/maypok86/otter/v2"

	"duan/internal/lib/bounded"
	"duan/internal/lib/clientip"
	"duan/internal/link"
)

// Rates are the limits that an operator sets.
type Rates struct {
	CreateRate    link.Rate  `default:"100/s" help:"Links that a member may create, and apart from those, conversions. Ten minutes' worth, or at least 1,000, may come at once. Admins have no limit."`
	AnonymousRate link.Rate  `default:"10/m" help:"Links that an address may create without a key."`
	MissRate      *link.Rate `placeholder:"RATE" help:"Unknown codes that an address may try before its visits to uncached codes get 429, or none. By default 600/m, for public addresses alone."`
}

// usualMissRate applies without --miss-rate. A private address may be a proxy's, with everyone behind it.
var usualMissRate = link.Rate{Count: 600, Per: time.Minute}

// missesOfAProxy is how many visitors' worth of unknown codes may come through one address.
const missesOfAProxy = 10

// purpose is what a limit is for. Each has its own buckets, so that a flood
// against one cannot push out those of another.
type purpose byte

const (
	creates purpose = iota
	anonymousCreates
	misses
	visits
	wrongKeys
	wrongPasswords
	wrongPasswordsInAll
	reports
	reportsInAll
	forms
	sharedPages
	conversions
	purposes
)

// The limits that are fixed.
var (
	wrongKeyRate           = link.Rate{Count: 20, Per: time.Minute}
	wrongPasswordRate      = link.Rate{Count: 10, Per: time.Minute}
	wrongPasswordRateInAll = link.Rate{Count: 100, Per: time.Minute}
	reportRate             = link.Rate{Count: 10, Per: time.Hour}
	formRate               = link.Rate{Count: 60, Per: time.Minute}
	sharedPageRate         = link.Rate{Count: 60, Per: time.Minute}
	reportRateInAll        = link.Rate{Count: 1000, Per: time.Hour}
)

// Limits applies every limit on a rate. Its methods return an error with the
// reason fault.RateLimited, and keep none of their arguments. It is safe for
// concurrent use.
type Limits struct {
	rates    Rates
	salt     [32]byte
	local    [purposes]*localLimiter
	limiters [purposes]Limiter
	// goodKeys is the pairs of address and key that have been right lately.
	goodKeys bounded.Cache[Bucket, bool]
}

// NewLimits returns limits whose buckets are named with a secret salt. share, if
// not nil, is given each local limiter and returns the one to use in its place.
func NewLimits(rates Rates, salt [32]byte, share func(fallback Limiter) Limiter, now func() time.Time) *Limits {
	l := &Limits{rates: rates, salt: salt, goodKeys: otter.Must(&otter.Options[Bucket, bool]{
		MaximumSize: maxBuckets, ExpiryCalculator: otter.ExpiryAccessing[Bucket, bool](time.Hour),
	})}
	for p := range purposes {
		l.local[p] = newLocalLimiter(now)
		if l.limiters[p] = l.local[p]; share != nil {
			l.limiters[p] = share(l.local[p])
		}
	}
	return l
}

// Close stops the limits' background work.
func (l *Limits) Close() {
	l.goodKeys.StopAllGoroutines()
	for _, limiter := range l.local {
		limiter.buckets.StopAllGoroutines()
	}
}

// who is what a limit applies to: an address, a name, or the pair.
type who struct {
	address netip.Addr
	name    string
}

// subscriber returns the part of an address that tells one customer of a network from another.
func subscriber(a netip.Addr) [16]byte {
	address := a.As16()
	if !a.Is4() {
		clear(address[8:]) // one subscriber has a whole /64
	}
	return address
}

// bucket covers the rate too, so that a new rate starts afresh.
func (l *Limits) bucket(p purpose, w who, rate link.Rate) Bucket {
	address := subscriber(w.address)
	data := append(append(append(make([]byte, 0, 160), l.salt[:]...), byte(p)), address[:]...)
	data = binary.AppendVarint(binary.AppendVarint(data, int64(rate.Count)), int64(rate.Per))
	sum := sha256.Sum256(append(data, w.name...))
	return Bucket(sum[:16])
}

func (l *Limits) take(ctx context.Context, p purpose, w who, rate link.Rate, n int, what string) error {
	if rate.IsZero() {
		return nil
	}
	allowance := Allowance{Rate: rate, Burst: rate.Count}
	if p == creates || p == conversions {
		allowance.Burst = sheetBurst(rate)
	}
	wait := l.limiters[p].Take(ctx, l.bucket(p, w, rate), allowance, n)
	if wait == 0 {
		return nil
	}
	return errRateExceeded.New(rate.String(), what).After(wait)
}

// sheetBurst lets a member's whole sheet through at once, and leaves the rate in the long run as it is.
func sheetBurst(rate link.Rate) int {
	const savedUp = 10 * time.Minute
	saved := min(float64(rate.Count)*savedUp.Seconds()/rate.Per.Seconds(), math.MaxInt32)
	return max(int(saved), rate.Count, link.MaxBatch)
}

// Convert counts the conversions that a member sends.
func (l *Limits) Convert(ctx context.Context, owner link.Owner, n int) error {
	return l.take(ctx, conversions, who{name: strconv.FormatInt(int64(owner), 10)}, l.rates.CreateRate, n, "conversions")
}

// Create counts a member's new links.
func (l *Limits) Create(ctx context.Context, owner link.Owner, n int) error {
	return l.take(ctx, creates, who{name: strconv.FormatInt(int64(owner), 10)}, l.rates.CreateRate, n, "new links")
}

// CreateAnonymously counts a link made without a key.
func (l *Limits) CreateAnonymously(ctx context.Context, from netip.Addr) error {
	return l.take(ctx, anonymousCreates, who{address: from}, l.rates.AnonymousRate, 1, "new links without a key")
}

// Miss counts n unknown codes. With n of 0 it only asks.
//
// If from says that it passes the visit on for someone, that one is behind. A CDN's visitors
// then have a limit each. Anyone can say so, and therefore from has a wider one for them all.
func (l *Limits) Miss(ctx context.Context, from, behind netip.Addr, n int) error {
	var rate link.Rate
	if l.rates.MissRate != nil {
		rate = *l.rates.MissRate
	} else if clientip.IsPublic(from) {
		rate = usualMissRate
	}
	if behind.IsValid() {
		visitor := subscriber(behind)
		if err := l.take(ctx, misses, who{from, string(visitor[:])}, rate, n, "unknown codes"); err != nil {
			return err
		}
		rate.Count *= missesOfAProxy
	}
	return l.take(ctx, misses, who{address: from}, rate, n, "unknown codes")
}

// Visit counts n visits against a link's own rate. With n of 0 it only asks.
func (l *Limits) Visit(ctx context.Context, id string, rate link.Rate, n int) error {
	return l.take(ctx, visits, who{name: id}, rate, n, "visits")
}

// Report counts a report of abuse.
func (l *Limits) Report(ctx context.Context, from netip.Addr) error {
	if err := l.take(ctx, reports, who{address: from}, reportRate, 1, "reports"); err != nil {
		return err
	}
	return l.take(ctx, reportsInAll, who{}, reportRateInAll, 1, "reports")
}

// SharedPage counts a request for a public page of sums.
func (l *Limits) SharedPage(ctx context.Context, from netip.Addr) error {
	return l.take(ctx, sharedPages, who{address: from}, sharedPageRate, 1, "pages")
}

// Form counts a form from someone who is not signed in.
func (l *Limits) Form(ctx context.Context, from netip.Addr) error {
	return l.take(ctx, forms, who{address: from}, formRate, 1, "forms")
}

// Key counts a key if it is wrong. An address over the limit is refused whether
// its key is right or not, or guessing could go on. A key that has been right
// from that address still works, so a neighbour's guesses lock nobody out.
func (l *Limits) Key(ctx context.Context, from netip.Addr, key string, right bool) error {
	n, pair := 1, l.bucket(wrongKeys, who{from, key}, link.Rate{})
	if right {
		if _, known := l.goodKeys.GetIfPresent(pair); known {
			return nil
		}
		n = 0
	}
	err := l.take(ctx, wrongKeys, who{address: from}, wrongKeyRate, n, "wrong keys")
	if err == nil && right {
		l.goodKeys.Set(pair, true)
	}
	return err
}

// PasswordTries is the limit on wrong passwords for one link or user, both from
// one address and from all.
type PasswordTries struct {
	limits *Limits
	who
}

// Password returns the limit for guesses at target from an address.
func (l *Limits) Password(from netip.Addr, target string) PasswordTries {
	return PasswordTries{l, who{from, target}}
}

// Allow implements password.Tries.
func (t PasswordTries) Allow(ctx context.Context) error { return t.take(ctx, 0) }

// Wrong implements password.Tries.
func (t PasswordTries) Wrong(ctx context.Context) { _ = t.take(ctx, 1) }

func (t PasswordTries) take(ctx context.Context, n int) error {
	if err := t.limits.take(ctx, wrongPasswords, t.who, wrongPasswordRate, n, "wrong passwords"); err != nil {
		return err
	}
	return t.limits.take(ctx, wrongPasswordsInAll, who{name: t.name}, wrongPasswordRateInAll, n, "wrong passwords")
}
