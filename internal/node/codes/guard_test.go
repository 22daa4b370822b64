package codes

import (
	"context"
	"log/slog"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"duan/internal/store"
)

// service is a store that can be backed up and restored, a clock, and every code
// that its nodes have given out.
type service struct {
	t       *testing.T
	store   store.Store
	options Options
	// elapsed is read by leases too, which have goroutines of their own.
	elapsed atomic.Int64
	given   []string
}

func newService(t *testing.T, options Options) *service {
	options.PoolSize = 0
	options.SegmentSize = min(options.SegmentSize, 9) // too few for a lease in the background
	return &service{t: t, store: openStore(t), options: options}
}

func (s *service) pass(d time.Duration) { s.elapsed.Add(int64(d)) }

func (s *service) now() time.Time { return time.Unix(1_800_000_000, s.elapsed.Load()) }

// backUp returns a function that puts the store's records back as they are now.
func (s *service) backUp() (restore func()) {
	kinds := []store.Kind{store.KindSystem, store.KindCounter, store.KindNode}
	var saved []store.Record
	for _, kind := range kinds {
		records, err := s.store.ListRecords(s.t.Context(), store.RecordQuery{Kind: kind, Limit: 100})
		must(s.t, err)
		saved = append(saved, records...)
	}
	return func() {
		for _, kind := range kinds {
			must(s.t, store.Prune(s.t.Context(), s.store, kind, func(store.Record) bool { return true }))
		}
		must(s.t, s.store.AddRecords(s.t.Context(), saved))
	}
}

// guarded is a running node. One that is never stopped has crashed.
type guarded struct {
	*service
	guard     *Guard
	generator Generator
}

func (s *service) start(folder *Memory) guarded {
	guard, err := NewGuard(s.t.Context(), GuardConfig{
		Options: s.options, Records: s.store, Memory: *folder,
		Remember:  func(m Memory) error { *folder = m; return nil },
		LastWrite: func(context.Context) (time.Time, error) { return time.Time{}, nil },
		Log:       slog.New(slog.DiscardHandler), Now: s.now,
	})
	must(s.t, err)
	generator, err := New(s.options, Parts{Records: s.store, Leaser: guard, Guard: guard, Now: guard.Clock()})
	must(s.t, err)
	return guarded{s, guard, generator}
}

// give makes some codes over a second, and fails if any was given out before.
func (n guarded) give() (last string) {
	n.t.Helper()
	for range 20 {
		code, err := n.generator.Next(n.t.Context(), Want{})
		must(n.t, err)
		n.given = append(n.given, code)
		n.pass(50 * time.Millisecond)
	}
	wantDistinct(n.t, n.given)
	return n.given[len(n.given)-1]
}

func (n guarded) stop() {
	must(n.t, n.generator.Close(n.t.Context()))
	must(n.t, n.guard.Close(n.t.Context()))
}

func (s *service) run(folder *Memory) (last string) {
	s.t.Helper()
	n := s.start(folder)
	defer n.stop()
	return n.give()
}

func countedOptions() map[string]Options {
	short, single, striped := defaults(KindCounter), plain(KindCounter), plain(KindCounter)
	short.CodeLength = 4
	single.SegmentSize = 1
	striped.Stripe = Stripe{First: 2, Step: 1000}
	return map[string]Options{
		"default": defaults(KindCounter), "short": short, "plain": plain(KindCounter),
		"one at a time": single, "striped": striped, "snowflake": defaults(KindSnowflake),
	}
}

func TestNoCountedCodeComesAgainAfterARestore(t *testing.T) {
	for name, story := range map[string]func(s *service){
		"twice under the same data folder": func(s *service) {
			var folder Memory
			n := s.start(&folder)
			n.give()
			restore := s.backUp()
			n.give()
			for range 2 {
				restore()
				s.run(&folder)
			}
		},
		"of a marked backup on machine after machine": func(s *service) {
			var first Memory
			s.run(&first)
			restore := s.backUp()
			s.run(&first)
			for _, folder := range []*Memory{{}, {}, &first, {}} {
				restore()
				must(s.t, MarkRestored(s.t.Context(), s.store))
				s.run(folder)
			}
		},
		"of a running service, hours later, on new machines": func(s *service) {
			n := s.start(&Memory{})
			restore := s.backUp()
			n.give()
			s.pass(3 * time.Hour)
			for range 2 {
				restore()
				s.run(&Memory{})
			}
		},
		"of the data folder too, which the operator marks": func(s *service) {
			var folder Memory
			s.run(&folder)
			restore, saved := s.backUp(), folder
			s.run(&folder)
			restore()
			must(s.t, MarkRestored(s.t.Context(), s.store))
			s.run(&saved)
		},
		"whose first node to start had leased the least": func(s *service) {
			var idle, busy Memory
			a, b := s.start(&idle), s.start(&busy)
			restore := s.backUp()
			b.give()
			a.stop()
			restore()
			s.run(&idle)
			s.run(&busy)
		},
		"under nodes that go on running": func(s *service) {
			a, b := s.start(&Memory{}), s.start(&Memory{})
			restore := s.backUp()
			a.give()
			b.give()
			restore()
			a.give()
			b.give()
		},
	} {
		for kind, options := range countedOptions() {
			t.Run(name+"/"+kind, func(t *testing.T) { story(newService(t, options)) })
		}
	}
}

func TestDefaultCodesSurviveARestoreThatLeavesNoSign(t *testing.T) {
	s := newService(t, defaults(KindCounter))
	var folder Memory
	n := s.start(&folder)
	restore, snapshot := s.backUp(), folder
	n.give()
	for _, folder := range []*Memory{{}, &snapshot, {}} {
		restore()
		s.run(folder)
	}
}

func TestACopyOfAStoppedServerCanBePutBackAtAnyAge(t *testing.T) {
	for _, age := range []time.Duration{time.Millisecond, time.Hour, 10 * 365 * day} {
		for _, options := range []Options{defaults(KindCounter), plain(KindCounter)} {
			options.CodeLength = 7
			s := newService(t, options)
			var folder Memory
			s.run(&folder)
			restore, copied := s.backUp(), folder
			s.pass(age)
			for range 3 {
				folder = copied
				s.run(&folder)
				restore()
			}
		}
	}
}

func TestANodeThatWakesInASnapshotDropsTheCodesThatItHeld(t *testing.T) {
	s := newService(t, defaults(KindCounter))
	s.options.SegmentSize = 1000
	n := s.start(&Memory{})
	n.give()
	// These are given out between the snapshot and the return to it.
	scrambled := numerals{radix: 62, length: 7, scrambler: Secret{}.Scrambler(62)}
	for number := uint64(20); number < 5000; number++ {
		s.given = append(s.given, shape{alphabet: Base62}.spell(scrambled.digits(number)))
	}
	s.pass(10 * time.Minute)
	n.give()
}

func TestOneLongPausePassesEveryShortOneSinceTheSnapshot(t *testing.T) {
	l := leaper{options: defaults(KindCounter), radix: 62}
	snapshot := history{starting: true, stored: checkpoint{Stopped: true, At: time.Unix(0, 0)}}
	for _, pause := range []time.Duration{time.Second, 5 * time.Minute, day} {
		lost := snapshot
		for range 10 {
			// A start after the pause, and then 4,000 links in a second.
			lost.now = lost.stored.At.Add(pause)
			lost.highest = l.floor(lost) + 4000
			lost.stored.At = lost.now.Add(time.Second)
		}
		snapshot.now = lost.stored.At
		if landed := l.floor(snapshot); landed < lost.highest {
			t.Errorf("with pauses of %s the counter returns to %d, below %d", pause, landed, lost.highest)
		}
	}
}

func TestSevenCharactersLastTwentyYearsOfDailyStarts(t *testing.T) {
	l := leaper{options: defaults(KindCounter), radix: 62}
	h := history{starting: true, stored: checkpoint{Stopped: true, At: time.Unix(0, 0)}, now: time.Unix(0, 0).Add(day)}
	for range 20 * 365 {
		h.highest = l.floor(h) + 1_000_000
	}
	if digits := (numerals{radix: 62, length: 7}).digits(h.highest); len(digits) != 7 {
		t.Errorf("the counter is at %d", h.highest)
	}
}

func TestARestoreLengthensOnlyShortCodes(t *testing.T) {
	for _, c := range []struct {
		kind      string
		away      time.Duration
		newFolder bool
		want      int
	}{
		{"default", 100 * day, true, 7},
		{"short", day, false, 6},
		{"short", day, true, 6},
	} {
		s := newService(t, countedOptions()[c.kind])
		var folder Memory
		s.run(&folder)
		restore := s.backUp()
		s.run(&folder)
		s.pass(c.away)
		restore()
		must(t, MarkRestored(t.Context(), s.store))
		if c.newFolder {
			folder = Memory{}
		}
		if code := s.run(&folder); len(code) != c.want {
			t.Errorf("%+v gives %s", c, code)
		}
	}
}

func TestCrashesAndNewNodesNeverLengthenCodes(t *testing.T) {
	for kind, want := range map[string]int{"default": 7, "short": 4, "plain": 2} {
		s := newService(t, countedOptions()[kind])
		var folder Memory
		for range 6 {
			s.start(&folder).give()
			s.run(&Memory{})
			s.start(&folder)
			s.pass(50 * day)
		}
		if i := slices.IndexFunc(s.given, func(code string) bool { return len(code) > want }); i >= 0 {
			t.Errorf("%s codes grew to %s", kind, s.given[i])
		}
	}
}

func TestAClockThatIsBehindRepeatsNoCodeAfterARestore(t *testing.T) {
	for kind, options := range countedOptions() {
		t.Run(kind, func(t *testing.T) {
			s := newService(t, options)
			var folder Memory
			n := s.start(&folder)
			restore := s.backUp()
			n.give()
			n.stop()
			restore()
			s.pass(-time.Second)
			s.run(&folder)
		})
	}
}
