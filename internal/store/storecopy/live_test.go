package storecopy_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"duan/internal/store"
	"duan/internal/store/storecopy"
	"duan/internal/store/tally"
)

// scribe makes every kind of write to some stores, the same in each.
type scribe struct {
	t       *testing.T
	stores  []store.Store
	random  *rand.Rand
	links   int
	shipped int64
}

func (s *scribe) each(write func(ctx context.Context, to store.Store) error) {
	s.t.Helper()
	for _, to := range s.stores {
		must(s.t, write(s.t.Context(), to))
	}
}

func campaignRow(i int) *store.Row {
	r := nthRow(i)
	r.Campaign = "spring"
	r.Digest = store.Digest{Destination: int64(1 + i), Request: int64(1 + i)}
	return r
}

func (s *scribe) writeSome(writes int) {
	for range writes {
		old, name := nthRow(s.random.IntN(s.links)).ID, fmt.Sprint("ban", s.random.IntN(20))
		switch s.random.IntN(6) {
		case 0: // A new link takes over an old one's digest.
			heir := campaignRow(s.links)
			s.links++
			s.each(func(ctx context.Context, to store.Store) error { return takeOver(ctx, to, old, *heir) })
		case 1:
			s.each(func(ctx context.Context, to store.Store) error { _, err := to.UseVisit(ctx, old, 9); return err })
		case 2:
			s.shipped++
			c := store.Count{Subject: store.LinkSubject(old), Quarter: store.Quarter(2_000_000 + s.random.IntN(2)), Owner: 1}
			c.Campaign, c.Total = store.NumberOf("spring"), tally.Total{Clicks: 1}
			s.each(func(ctx context.Context, to store.Store) error {
				return to.AddCounts(ctx, store.Shipment{Sender: "scribe", Number: s.shipped, Counts: []store.Count{c}})
			})
		case 3:
			s.each(func(ctx context.Context, to store.Store) error {
				_, err := store.Modify(ctx, to, store.KindBan, name, func(n *int) error { *n++; return nil })
				return err
			})
		case 4:
			s.each(func(ctx context.Context, to store.Store) error { return to.DeleteRecords(ctx, store.KindBan, name) })
		case 5:
			claim := store.Claim{Token: store.Token(fmt.Sprint("token", s.random.Int())), ID: old}
			s.each(func(ctx context.Context, to store.Store) error { return to.Claim(ctx, []store.Claim{claim}) })
		}
	}
}

func takeOver(ctx context.Context, s store.Store, old store.ID, heir store.Row) error {
	row, err := s.Get(ctx, old)
	if err != nil {
		return err
	}
	if row.Digest.Request != 0 {
		heir.Digest = row.Digest
	}
	before := *row
	row.Digest.Request, row.Tags = 0, []string{heir.Code}
	if stored, err := s.UpdateMany(ctx, []store.Revision{{Old: &before, New: row}}); err != nil || !stored[0] {
		return err
	}
	_, err = s.Insert(ctx, []*store.Row{&heir})
	return err
}

// contents is what a store holds, and what follows from that.
type contents struct {
	Links, Tagged []*store.Row
	Claims        []store.Claim
	Totals        []tally.Total
	Parts         []store.CampaignPart
	Bans          []store.Record
}

func contentsOf(t *testing.T, s store.Store, tag string) (c contents) {
	const all = 10_000
	var errs [6]error
	c.Links, errs[0] = s.List(t.Context(), store.Query{Limit: all})
	c.Tagged, errs[1] = s.List(t.Context(), store.Query{Tag: tag, Limit: all})
	c.Claims, errs[2] = s.Claims(t.Context(), "", all)
	c.Totals, errs[3] = s.Totals(t.Context(), store.IDs(c.Links))
	c.Parts, errs[4] = s.CampaignParts(t.Context(), store.PartQuery{Limit: all})
	c.Bans, errs[5] = s.ListRecords(t.Context(), store.RecordQuery{Kind: store.KindBan, Limit: all})
	must(t, errors.Join(errs[:]...))
	return c
}

func TestAStoreThatMovesWhileItIsWrittenEndsLikeOneThatStayed(t *testing.T) {
	for seed := range uint64(2) {
		source, _ := filledStore(t, 0)
		stayed, target := emptyStore(t), emptyStore(t)
		movable := storecopy.NewMovable(source)
		s := &scribe{t: t, stores: []store.Store{movable, stayed}, random: rand.New(rand.NewPCG(seed, 0)), links: 30}
		for i := range s.links {
			s.each(func(ctx context.Context, to store.Store) error {
				_, err := to.Insert(ctx, []*store.Row{campaignRow(i)})
				return err
			})
		}
		s.writeSome(40)
		// Earlier tries break off, each a step later, and the store goes on changing between them.
		var err error
		for steps := 1; movable.Exclusive(); steps *= 2 {
			ctx, cut := context.WithCancel(t.Context())
			left := steps
			_, err = movable.Move(ctx, storecopy.Move{
				To: target, Place: "there", Switched: func() {},
				Ready: func(context.Context) error { s.writeSome(20); return nil },
				Report: func(storecopy.Stage, int) {
					s.writeSome(2)
					if left--; left == 0 {
						cut()
					}
				},
			})
			cut()
			if err != nil && !errors.Is(err, context.Canceled) {
				t.Fatal(err)
			}
			s.writeSome(10)
		}
		must(t, err)
		must(t, storecopy.CheckWhole(t.Context(), target))
		tag := nthRow(s.links - 1).Code
		if got, want := contentsOf(t, target, tag), contentsOf(t, stayed, tag); !reflect.DeepEqual(got, want) {
			t.Errorf("with the seed %d, the target has\n%+v\nwant\n%+v", seed, got, want)
		}
		wantError(t, storecopy.CheckNotMoved(t.Context(), source), "moved to there")
		wantError(t, storecopy.Copy(t.Context(), source, emptyStore(t), quietly), "moved to there")
	}
}

func TestAMoveDoesNotSwitchToATargetThatDiffers(t *testing.T) {
	source, rows := filledStore(t, 3)
	movable, target := storecopy.NewMovable(source), emptyStore(t)
	_, err := movable.Move(t.Context(), storecopy.Move{To: target, Report: func(stage storecopy.Stage, _ int) {
		if stage.String() == "copying statistics" {
			_, err := target.UseVisit(t.Context(), rows[0].ID, 1)
			must(t, err)
		}
	}})
	wantError(t, err, "the links differ")
	must(t, storecopy.CheckNotMoved(t.Context(), source))
	if !movable.Exclusive() {
		t.Error("the store has switched")
	}
}

// unmarkable is a target whose server dies just after the switch.
type unmarkable struct {
	store.Store
	dead bool
}

func (u *unmarkable) DeleteRecords(ctx context.Context, kind store.Kind, names ...string) error {
	if u.dead {
		panic(errCut)
	}
	return u.Store.DeleteRecords(ctx, kind, names...)
}

func TestFinishingAMoveThatDiedAtItsSwitchKeepsLaterWrites(t *testing.T) {
	source, rows := filledStore(t, 3)
	target := &unmarkable{Store: emptyStore(t)}
	func() {
		defer func() { _ = recover() }()
		_, _ = storecopy.NewMovable(source).Move(t.Context(), storecopy.Move{
			To: target, Place: "there", Report: quietly,
			Ready: func(context.Context) error { return nil }, Switched: func() { target.dead = true },
		})
	}()
	wantError(t, storecopy.CheckNotMoved(t.Context(), source), "moved to there")
	wantError(t, storecopy.CheckWhole(t.Context(), target), "duan copy --from OLD")
	before, err := target.Get(t.Context(), rows[0].ID)
	must(t, err)
	_, err = target.UseVisit(t.Context(), before.ID, before.Used+1)
	must(t, err)

	wantError(t, storecopy.Copy(t.Context(), source, target.Store, quietly), "moved to there")
	for _, place := range []string{"elsewhere", "there"} {
		finished, err := storecopy.FinishMove(t.Context(), source, target.Store, place)
		must(t, err)
		if finished != (place == "there") {
			t.Errorf("for the place %q, finished is %v", place, finished)
		}
	}
	after, err := target.Get(t.Context(), before.ID)
	must(t, err)
	if after.Used != before.Used+1 {
		t.Errorf("%d visits are spent, want %d", after.Used, before.Used+1)
	}
	must(t, storecopy.CheckWhole(t.Context(), target))
	must(t, storecopy.CheckNotMoved(t.Context(), target))
}

// endlessMerge merges until it is stopped.
type endlessMerge struct {
	store.Store
	begun chan bool
}

func (e endlessMerge) MergeDays(ctx context.Context, _ store.Quarter, _ func(store.Quarter) store.Quarter) error {
	close(e.begun)
	<-ctx.Done()
	return ctx.Err()
}

func TestAMoveCutsAMergeOfOldDaysShort(t *testing.T) {
	source, _ := filledStore(t, 1)
	merging := endlessMerge{source, make(chan bool)}
	movable, merged := storecopy.NewMovable(merging), make(chan error)
	go func() { merged <- movable.MergeDays(t.Context(), 0, nil) }()
	<-merging.begun
	_, err := movable.Move(t.Context(), storecopy.Move{
		To: emptyStore(t), Place: "there", Report: quietly,
		Ready: func(context.Context) error { return nil }, Switched: func() {},
	})
	must(t, errors.Join(err, <-merged))
}
