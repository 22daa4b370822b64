package storecopy

import (
	"cmp"
	"context"
	"slices"
	"time"

	"duan/internal/store"
)

// stepSize is how many things are read, and written, at a time.
const stepSize = 2000

// place is where a thing comes in its section. Only links have a time, and only records a kind.
type place struct {
	time time.Time
	kind int
	key  string
}

// thing is a link, a claim, a count or a record.
type thing[K comparable, V any] struct {
	key   K
	place place
	value V
}

// page is the things up to and including a place, or all the rest if it is the last.
type page[K comparable, V any] struct {
	things []thing[K, V]
	end    place
	last   bool
}

// difference is what the source has under a key, and what the target has. One may be nil.
type difference[K comparable, V any] struct {
	key        K
	want, have *V
}

// family is one sort of thing, which every store lists in the same order.
// Its methods are exported because the linter takes those of a generic interface for unused otherwise.
type family[K comparable, V any] interface {
	List(ctx context.Context, s store.Store, after place) (page[K, V], error)
	Compare(a, b place) int
	// Get returns those of the things that exist. It need not give their places.
	Get(ctx context.Context, s store.Store, keys []K) ([]thing[K, V], error)
	Same(a, b *V) bool
	// Complete finishes things in the target that an interrupted write may have left half made.
	Complete(ctx context.Context, had []thing[K, V]) error
	// Repair makes the target like the source.
	Repair(ctx context.Context, differences []difference[K, V]) error
}

// plainFamily is for things that are listed by their keys, and are each written in one step.
type plainFamily[K comparable, V any] struct{}

func (plainFamily[K, V]) Compare(a, b place) int {
	return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.key, b.key))
}

func (plainFamily[K, V]) Complete(context.Context, []thing[K, V]) error { return nil }

// section is a family of any types.
type section interface {
	name() string
	isEmptyIn(ctx context.Context, s store.Store) (bool, error)
	// step compares the stores from a place on. It repairs what differs, or if it is
	// verifying, fails on any difference that no write to the source explains.
	step(ctx context.Context, after place, verifying bool) (stepped, error)
	// watch starts to note the writes to the source, and catchUp copies what they changed.
	watch()
	catchUp(ctx context.Context) error
	behind() int
}

// stepped is how far a step got, and how many of the source's things it covered.
type stepped struct {
	end    place
	last   bool
	things int
}

type sectionOf[K comparable, V any] struct {
	*copier
	family  family[K, V]
	title   string
	changed *keySet[K]
}

func (s sectionOf[K, V]) name() string { return s.title }

func (s sectionOf[K, V]) watch() { s.changed.watch() }

func (s sectionOf[K, V]) behind() int { return s.changed.size() }

func (s sectionOf[K, V]) isEmptyIn(ctx context.Context, in store.Store) (_ bool, err error) {
	for p := (page[K, V]{}); !p.last; {
		if p, err = s.family.List(ctx, in, p.end); err != nil || len(p.things) > 0 {
			return false, err
		}
	}
	return true, nil
}

func (s sectionOf[K, V]) step(ctx context.Context, after place, verifying bool) (stepped, error) {
	want, err := s.family.List(ctx, s.from, after)
	if err != nil {
		return stepped{}, err
	}
	have, err := s.family.List(ctx, s.to, after)
	if err != nil {
		return stepped{}, err
	}
	if s.interrupted && !verifying {
		if err := s.family.Complete(ctx, have.things); err != nil {
			return stepped{}, err
		}
	}
	// Only the stretch that both pages cover can be compared.
	done := stepped{end: want.end, last: want.last && have.last}
	if want.last || !have.last && s.family.Compare(have.end, want.end) < 0 {
		done.end = have.end
	}
	beyond := func(t thing[K, V]) bool { return !done.last && s.family.Compare(t.place, done.end) > 0 }
	wanted := slices.DeleteFunc(want.things, beyond)
	done.things = len(wanted)
	differences := s.differences(wanted, slices.DeleteFunc(have.things, beyond))
	switch {
	case len(differences) == 0:
		return done, nil
	case verifying:
		return done, s.explain(differences)
	}
	return done, s.family.Repair(ctx, differences)
}

func (s sectionOf[K, V]) differences(wanted, had []thing[K, V]) (found []difference[K, V]) {
	unmatched := make(map[K]*V, len(had))
	for i := range had {
		unmatched[had[i].key] = &had[i].value
	}
	for i := range wanted {
		d := difference[K, V]{key: wanted[i].key, want: &wanted[i].value, have: unmatched[wanted[i].key]}
		delete(unmatched, d.key)
		if d.have == nil || !s.family.Same(d.want, d.have) {
			found = append(found, d)
		}
	}
	for key, have := range unmatched {
		found = append(found, difference[K, V]{key: key, have: have})
	}
	return found
}

// explain returns an error unless each difference is waiting to be caught up with.
func (s sectionOf[K, V]) explain(differences []difference[K, V]) error {
	unexplained := func(d difference[K, V]) bool { return !s.changed.has(d.key) }
	if !slices.ContainsFunc(differences, unexplained) {
		return nil
	}
	s.changes.settle()
	if slices.ContainsFunc(differences, unexplained) {
		return differError{s.title}
	}
	return nil
}

func (s sectionOf[K, V]) catchUp(ctx context.Context) error {
	keys, err := s.changed.take()
	if err != nil {
		return err
	}
	for done := 0; done < len(keys); done += stepSize {
		if err := s.copyKeys(ctx, keys[done:min(done+stepSize, len(keys))]); err != nil {
			s.changed.add(keys[done:]...)
			s.interrupted = true
			return err
		}
	}
	return nil
}

// copyKeys copies some things, and reads them back.
func (s sectionOf[K, V]) copyKeys(ctx context.Context, keys []K) error {
	wanted, err := s.family.Get(ctx, s.from, keys)
	if err != nil {
		return err
	}
	for repaired := false; ; repaired = true {
		had, err := s.family.Get(ctx, s.to, keys)
		if err == nil && s.interrupted && !repaired {
			err = s.family.Complete(ctx, had)
		}
		if err != nil {
			return err
		}
		differences := s.differences(wanted, had)
		if len(differences) == 0 {
			return nil
		}
		if repaired {
			return s.explain(differences)
		}
		if err := s.family.Repair(ctx, differences); err != nil {
			return err
		}
	}
}
