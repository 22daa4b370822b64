package ratelimit

import (
	"context"
	"net/netip"
	"testing"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/link"
)

// stoppedLimits returns limits whose clock moves only when the test moves it.
func stoppedLimits(t *testing.T, rates Rates) (*Limits, *time.Time) {
	now := time.Unix(1_800_000_000, 0)
	limits := NewLimits(rates, [32]byte{}, nil, func() time.Time { return now })
	t.Cleanup(limits.Close)
	return limits, &now
}

func nthAddress(n int) netip.Addr {
	return netip.AddrFrom4([4]byte{10, byte(n >> 16), byte(n >> 8), byte(n)})
}

func TestEachLimitTakesItsBurstAndRefillsWhenItSays(t *testing.T) {
	ctx, one, perMinute := t.Context(), nthAddress(0), link.Rate{Count: 10, Per: time.Minute}
	guess := func(tries PasswordTries) error {
		err := tries.Allow(ctx)
		if err == nil {
			tries.Wrong(ctx)
		}
		return err
	}
	for _, c := range []struct {
		name   string
		burst  int
		refill time.Duration
		try    func(l *Limits, i int) error
	}{
		{"creates", 1000, 6 * time.Second, func(l *Limits, _ int) error { return l.Create(ctx, 3, 1) }},
		{"conversions", 1000, 6 * time.Second, func(l *Limits, _ int) error { return l.Convert(ctx, 3, 1) }},
		{"anonymous", 10, 6 * time.Second, func(l *Limits, _ int) error { return l.CreateAnonymously(ctx, one) }},
		{"misses", 10, 6 * time.Second, func(l *Limits, _ int) error { return l.Miss(ctx, one, netip.Addr{}, 1) }},
		{"visits", 10, 6 * time.Second, func(l *Limits, _ int) error { return l.Visit(ctx, "id", perMinute, 1) }},
		{"keys", 20, 3 * time.Second, func(l *Limits, _ int) error { return l.Key(ctx, one, "wrong", false) }},
		{"passwords", 10, 6 * time.Second, func(l *Limits, _ int) error { return guess(l.Password(one, "id")) }},
		{"passwords in all", 100, 600 * time.Millisecond, func(l *Limits, i int) error { return guess(l.Password(nthAddress(i), "id")) }},
		{"reports", 10, 6 * time.Minute, func(l *Limits, _ int) error { return l.Report(ctx, one) }},
		{"reports in all", 1000, 3600 * time.Millisecond, func(l *Limits, i int) error { return l.Report(ctx, nthAddress(i)) }},
	} {
		t.Run(c.name, func(t *testing.T) {
			limits, now := stoppedLimits(t, Rates{CreateRate: perMinute, AnonymousRate: perMinute, MissRate: &perMinute})
			var err error
			for i := range 10 * c.burst {
				if err = c.try(limits, i); fault.Is(err, fault.RateLimited) != (i >= c.burst) {
					t.Fatalf("try %d gave %v", i+1, err)
				}
			}
			wait := fault.Explain(err).RetryAfter()
			if wait.Round(time.Millisecond) != c.refill {
				t.Errorf("the wait is %v, want %v", wait, c.refill)
			}
			*now = now.Add(wait)
			if first, second := c.try(limits, 0), c.try(limits, 1); first != nil || second == nil {
				t.Errorf("after the wait two tries gave %v and %v, want room for one", first, second)
			}
		})
	}
}

func TestAMemberMayUseTenMinutesOfTheRateAtOnce(t *testing.T) {
	limits, _ := stoppedLimits(t, Rates{CreateRate: link.Rate{Count: 100, Per: time.Second}})
	for _, take := range []func(context.Context, link.Owner, int) error{limits.Create, limits.Convert} {
		if err := take(t.Context(), 3, 60_000); err != nil {
			t.Fatal(err)
		}
		if err := take(t.Context(), 3, 1000); err == nil || fault.Explain(err).RetryAfter() != 10*time.Second {
			t.Errorf("one more batch gives %v, want a wait of 10 s", err)
		}
	}
}

func TestAGuesserIsNotToldThatAKeyIsRight(t *testing.T) {
	limits, _ := stoppedLimits(t, Rates{})
	ctx, from := t.Context(), nthAddress(1)
	if err := limits.Key(ctx, from, "in use", true); err != nil {
		t.Fatal(err)
	}
	for range 20 {
		_ = limits.Key(ctx, from, "wrong", false)
	}
	if guessed, used := limits.Key(ctx, from, "guessed", true), limits.Key(ctx, from, "in use", true); guessed == nil || used != nil {
		t.Errorf("a guessed key gave %v and one in use %v, want only the first refused", guessed, used)
	}
}

func TestNewAddressesNeitherGrowALimitNorFreeAGuesser(t *testing.T) {
	limits, _ := stoppedLimits(t, Rates{MissRate: &link.Rate{Count: 1, Per: time.Hour}})
	let := 0
	for i := range 3 * maxBuckets {
		_ = limits.Miss(t.Context(), nthAddress(i+1), netip.Addr{}, 1)
		if i%100 == 0 && limits.Miss(t.Context(), nthAddress(0), netip.Addr{}, 1) == nil {
			let++
		}
	}
	buckets := limits.local[misses].buckets
	buckets.CleanUp()
	if size := buckets.EstimatedSize(); size > maxBuckets || let != 1 {
		t.Errorf("%d buckets are kept and the guesser had %d tries, want at most %d and 1", size, let, maxBuckets)
	}
}

func TestGuessingCodesIsLimitedByDefaultForPublicAddressesAlone(t *testing.T) {
	limits, _ := stoppedLimits(t, Rates{})
	for address, want := range map[string]int{"203.0.113.7": 600, "10.0.0.1": 1000, "127.0.0.1": 1000} {
		guesses := 0
		for guesses < 1000 && limits.Miss(t.Context(), netip.MustParseAddr(address), netip.Addr{}, 1) == nil {
			guesses++
		}
		if guesses != want {
			t.Errorf("%s made %d guesses, want %d", address, guesses, want)
		}
	}
}

func TestAGuesserBehindACDNStopsNobodyElse(t *testing.T) {
	limits, _ := stoppedLimits(t, Rates{})
	cdn, liar := netip.MustParseAddr("203.0.113.7"), netip.MustParseAddr("203.0.113.8")
	passed := map[netip.Addr]int{}
	for i := range 10_000 {
		if limits.Miss(t.Context(), cdn, nthAddress(0), 1) == nil {
			passed[cdn]++
		}
		if limits.Miss(t.Context(), liar, nthAddress(i), 1) == nil {
			passed[liar]++
		}
	}
	if passed[cdn] != 600 || passed[liar] != 6000 {
		t.Errorf("%d guesses passed from one visitor, and %d from one who claims to be many", passed[cdn], passed[liar])
	}
	if err := limits.Miss(t.Context(), cdn, nthAddress(1), 0); err != nil {
		t.Errorf("another visitor of the CDN: %v", err)
	}
}
