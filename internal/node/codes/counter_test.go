package codes

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
)

func TestPlainCodesAreTheNumberInBase62(t *testing.T) {
	for number, want := range map[uint64]string{0: "0", 61: "Z", 62: "10", 10000: "2Bi", 11157: "2TX", 111110111: "7wcOz", 111111111: "7wd4H"} {
		o := plain(KindCounter)
		o.CodeStart = number
		startWith(t, o, Parts{Leaser: &distantLeaser{}}).wantNext(want)
	}
}

func TestCountedCodesGrowWhenALengthIsUsedUp(t *testing.T) {
	o := defaults(KindCounter)
	o.CodeLength, o.CodeStart = 4, 62*62*62*62-50
	codes := start(t, o, openStore(t)).take(100)
	wantDistinct(t, codes)
	for i, code := range codes {
		if want := 4 + i/50; len(code) != want {
			t.Fatalf("code %d is %s, want %d characters", i, code, want)
		}
	}
	if slices.IsSortedFunc(codes[:50], func(a, b string) int { return int(numberOf(a)) - int(numberOf(b)) }) {
		t.Errorf("scrambled codes show their order: %q", codes[:50])
	}
}

func TestCleanStopLeavesNoGap(t *testing.T) {
	for _, segment := range []uint64{1, 10, 10_000} {
		for _, pool := range []int{0, 1, 45} {
			t.Run(fmt.Sprintf("segment %d, pool %d", segment, pool), func(t *testing.T) {
				records, o := openStore(t), plain(KindCounter)
				o.SegmentSize, o.PoolSize, o.CodeStart, o.Stripe = segment, pool, 100, Stripe{First: 1, Step: 3}
				want := uint64(100)
				for _, count := range []int{0, 1, 9, 0, 10, 11, 44, 1} {
					n := start(t, o, records)
					for _, code := range n.take(count) {
						if numberOf(code) != want {
							t.Fatalf("got the number %d, want %d", numberOf(code), want)
						}
						want += 3
					}
					n.stop()
				}
			})
		}
	}
}

func TestNumbersAreNotHandedBackBelowAnotherNodesLease(t *testing.T) {
	records, o := openStore(t), plain(KindCounter)
	o.SegmentSize = 10
	first, second := start(t, o, records), start(t, o, records)
	first.wantNext("0")
	second.wantNext("a")
	first.stop()
	start(t, o, records).wantNext("k")
}

func TestSegmentsOfOneMakeAPlainDatabaseCounter(t *testing.T) {
	records, o := openStore(t), plain(KindCounter)
	o.SegmentSize = 1
	a, b := start(t, o, records), start(t, o, records)
	a.wantNext("0", "1")
	b.wantNext("2")
	a.wantNext("3")
	start(t, o, records).wantNext("4")
}

func TestNodesThatShareACounterNeverRepeatACode(t *testing.T) {
	records, o := openStore(t), defaults(KindCounter)
	o.SegmentSize, o.PoolSize = 70, 30
	nodes := []node{start(t, o, records), start(t, o, records)}
	codes := make([][]string, 8)
	var clients sync.WaitGroup
	for i := range codes {
		clients.Go(func() { codes[i] = nodes[i%2].take(300) })
	}
	clients.Wait()
	wantDistinct(t, slices.Concat(codes...))
}

func TestTwoStripesAreOddAndEven(t *testing.T) {
	records, o := openStore(t), plain(KindCounter)
	o.SegmentSize = 2
	must(t, o.Stripe.UnmarshalText([]byte("1/2")))
	odd := start(t, o, records)
	odd.wantNext("1", "3", "5")
	must(t, o.Stripe.UnmarshalText([]byte("2/2")))
	start(t, o, records).wantNext("2", "4", "6")
	odd.wantNext("7", "9")
}

func TestAThousandStripesCoverEveryNumberOnce(t *testing.T) {
	records, o := openStore(t), plain(KindCounter)
	for i := range uint64(1000) {
		o.Stripe = Stripe{First: i + 1, Step: 1000}
		for round, code := range start(t, o, records).take(3) {
			if want := i + 1 + uint64(round)*1000; numberOf(code) != want {
				t.Fatalf("stripe %d counted %d, want %d", i+1, numberOf(code), want)
			}
		}
	}
}

func TestNewNumberOfStripesStartsAboveTheOld(t *testing.T) {
	records, o := openStore(t), plain(KindCounter)
	var numbers []uint64
	for _, stripe := range []Stripe{{}, {First: 1, Step: 2}, {First: 2, Step: 3}, {}} {
		o.Stripe = stripe
		n := start(t, o, records)
		for _, code := range n.take(5) {
			if len(numbers) > 0 && numberOf(code) <= slices.Max(numbers) {
				t.Fatalf("%d follows %v", numberOf(code), numbers)
			}
			numbers = append(numbers, numberOf(code))
		}
		n.stop()
	}
}

func TestCounterGallopsOverARunOfTakenCodes(t *testing.T) {
	for _, pool := range []int{0, 3000} {
		for _, run := range []uint64{1, 4, 9, 5000, 1_000_000_000} {
			synctest.Test(t, func(t *testing.T) {
				o := plain(KindCounter)
				o.PoolSize = pool
				n := startWith(t, o, Parts{Leaser: &distantLeaser{}})
				taken := func(code string) bool {
					synctest.Wait() // The pool is topped up during the insert.
					return numberOf(code) < run
				}
				free := numberOf(n.findFree(taken))
				if free > 4*run {
					t.Errorf("with a pool of %d, a run of %d taken codes sent the counter to %d", pool, run, free)
				}
				if next := n.findFree(taken); numberOf(next) == free {
					t.Errorf("%s was given out twice", next)
				}
			})
		}
	}
}
