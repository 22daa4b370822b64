package clicks

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"duan/internal/store"
	"duan/internal/store/click"
	"duan/internal/store/tally"
)

// someClicks returns n encoded clicks, spread over that many links at most.
func someClicks(n int) (clicks []byte) {
	random := rand.New(rand.NewPCG(1, uint64(n)))
	for range n {
		v := personFrom(fmt.Sprint("site", random.IntN(5)))
		if random.IntN(4) == 0 {
			v.CountsAs.Kind = tally.Robot
		}
		clicks = click.Append(clicks, new(clickOf(rowOf(random.IntN(n)), v, 1_800_000_000+random.Int64N(1800))))
	}
	return clicks
}

func framed(body []byte, clicks, clicksBefore int) []byte {
	f := frame{data: append(make([]byte, frameHeader), body...), clicks: int64(clicks)}
	f.fillHeader(int64(clicksBefore))
	return f.data
}

// segmentOf returns a segment with a frame for each number of clicks, and where each ends.
func segmentOf(sizes ...int) (segment []byte, ends []int) {
	before := 0
	for _, n := range sizes {
		segment = append(segment, framed(someClicks(n), n, before)...)
		ends = append(ends, len(segment))
		before += n
	}
	return segment, ends
}

// startOn starts and stops a node whose folder holds one segment of an earlier start.
func startOn(t *testing.T, folder, suffix string, segment []byte, l *ledger) (rig, error) {
	t.Helper()
	must(t, os.WriteFile(filepath.Join(folder, "EARLIER-000000000001"+suffix), segment, 0o600))
	r := startRig(t, folder, 1<<20, l)
	return r, r.Close(t.Context())
}

// wantRecovered fails unless a segment gives so many visits, and so many are counted
// and logged as lost.
func wantRecovered(t *testing.T, folder, suffix string, segment []byte, visits, lost int64) {
	t.Helper()
	r, err := startOn(t, folder, suffix, segment, newLedger())
	must(t, err)
	if r.ledger.visits() != visits || r.Lost.Load() != lost || r.Backlog() != 0 {
		t.Fatalf("%d visits, %d lost and %d bytes left; want %d, %d and 0, from\n%q",
			r.ledger.visits(), r.Lost.Load(), r.Backlog(), visits, lost, segment)
	}
	logged := strings.Contains(r.log.String(), "damaged") && strings.Contains(r.log.String(), fmt.Sprint(" lost=", lost))
	if logged != (lost > 0) {
		t.Fatalf("with %d lost, the log says: %s", lost, r.log)
	}
}

func TestAJournalCutAtAnyByteGivesItsWholeFrames(t *testing.T) {
	segment, ends := segmentOf(2, 2, 2)
	folder := t.TempDir()
	for cut := range len(segment) + 1 {
		wantRecovered(t, folder, segmentSuffix, segment[:cut], int64(cut/ends[0]*2), 0)
	}
}

func TestAFlippedBitCostsOnlyItsFrameAndIsCountedAndLogged(t *testing.T) {
	segment, ends := segmentOf(1, 2, 3)
	folder := t.TempDir()
	for at := range segment {
		damaged := slices.Clone(segment)
		damaged[at] ^= 1 << (at % 8)
		lost := int64(1 + slices.IndexFunc(ends, func(end int) bool { return at < end }))
		wantRecovered(t, folder, segmentSuffix, damaged, 6-lost, lost)
	}
}

func TestZerosLeftByAPowerCutAreNotClicks(t *testing.T) {
	segment, _ := segmentOf(2, 2, 2)
	wantRecovered(t, t.TempDir(), segmentSuffix, append(segment, make([]byte, 4099)...), 6, 0)
}

// after returns a ledger's takes, which lets n shipments in.
func after(n int) func() bool {
	return func() bool {
		n--
		return n >= 0
	}
}

func TestACopyOfARunningNodesFolderNeitherDoublesNorDropsClicks(t *testing.T) {
	whole, ends := segmentOf(900, 700, 800)
	copied := whole[:ends[1]+100]
	for name, order := range map[string][2][]byte{"copy first": {copied, whole}, "original first": {whole, copied}} {
		// The first node gets so many shipments in before the second starts.
		for _, shipments := range []int{0, 1, 2, 100} {
			t.Run(fmt.Sprint(name, " ", shipments), func(t *testing.T) {
				l, folder := newLedger(), t.TempDir()
				l.takes = after(shipments)
				_, err := startOn(t, folder, segmentSuffix, order[0], l)
				if (err == nil) != (shipments == 100) {
					t.Fatalf("the first node stopped with %v", err)
				}
				l.takes = nil
				second, err := startOn(t, t.TempDir(), segmentSuffix, order[1], l)
				must(t, err)
				first := startRig(t, folder, 1<<20, l)
				must(t, first.Close(t.Context()))
				first.wantStored(t, 2400)
				if lost := first.Lost.Load() + second.Lost.Load(); lost != 0 {
					t.Errorf("%d clicks are said to be lost", lost)
				}
			})
		}
	}
}

func TestASegmentRestoredAfterLaterOnesCountsNothingAgain(t *testing.T) {
	segment, ends := segmentOf(3, 4)
	l, folder := newLedger(), t.TempDir()
	must(t, os.WriteFile(filepath.Join(folder, "EARLIER-000000000002"+segmentSuffix), segment, 0o600))
	for _, first := range [][]byte{segment, segment[:ends[0]], segment} {
		r, err := startOn(t, folder, segmentSuffix, first, l)
		must(t, err)
		r.wantStored(t, 14)
	}
}

func TestDamageBetweenTwoTriesCountsNoClickTwice(t *testing.T) {
	segment, ends := segmentOf(900, 1500)
	damaged := slices.Clone(segment)
	damaged[ends[0]-1] ^= 1
	for shipments, wantMore := range []int64{1500, 0} {
		l, folder := newLedger(), t.TempDir()
		l.takes = after(shipments)
		if _, err := startOn(t, folder, segmentSuffix, segment, l); err == nil {
			t.Fatal("the first try shipped everything")
		}
		l.takes = nil
		before := l.visits()
		r, err := startOn(t, folder, segmentSuffix, damaged, l)
		must(t, err)
		r.wantStored(t, before+wantMore)
		if lost := r.Lost.Load(); lost != 2400-wantMore {
			t.Errorf("after %d shipments, %d clicks are said to be lost", shipments, lost)
		}
	}
}

func TestAJournalHasOneWriter(t *testing.T) {
	first, err := openJournal(t.TempDir(), 1<<20)
	must(t, err)
	defer first.close() //nolint:errcheck // Nothing was written.
	if _, err := openJournal(first.folder, 1<<20); err == nil {
		t.Error("the journal was opened twice")
	}
}

func shipmentsOf(t *testing.T, segment []byte) (shipments [][]store.Count) {
	t.Helper()
	frames, _, err := scanSegment(bytes.NewReader(segment), int64(len(segment)))
	must(t, err)
	must(t, sumUp(clicksOf(bytes.NewReader(segment), frames...), summing{}, nil, func(counts []store.Count) error {
		shipments = append(shipments, counts)
		return nil
	}))
	return shipments
}

func TestASegmentAlwaysGivesTheSameShipments(t *testing.T) {
	segment, _ := segmentOf(3000)
	first := shipmentsOf(t, segment)
	if len(first) < 3 || !reflect.DeepEqual(first, shipmentsOf(t, segment)) {
		t.Errorf("two readings differ, or %d shipments are too few to tell", len(first))
	}
}

func FuzzAnySegmentOfEitherFormatGivesSumsThatAddUp(f *testing.F) {
	segment, _ := segmentOf(2, 2, 2)
	f.Add(segment)
	f.Add(someClicks(5))
	f.Add(firstFramed(firstClicks(5)))
	f.Add(firstClicks(5))
	f.Fuzz(func(t *testing.T, data []byte) {
		// Random bytes never pass a checksum, so they are also tried inside a frame.
		shipments := slices.Concat(
			shipmentsOf(t, data), shipmentsOf(t, framed(data, 1, 0)),
			firstShipmentsOf(t, data), firstShipmentsOf(t, firstFramed(data)),
		)
		for _, c := range slices.Concat(shipments...) {
			for d := range tally.Dimensions {
				if d == tally.Channel { // A link has one channel, which its counts hold apart.
					continue
				}
				sum := c.ClicksIn(tally.Combinations)
				for _, share := range c.Of(d) {
					sum += share.Clicks
				}
				if sum > c.Clicks || sum < c.Clicks && d.Breakdown().Absent == "" {
					t.Fatalf("dimension %d of %+v adds up to %d", d, c, sum)
				}
			}
		}
	})
}

func FuzzAFrameIsFoundAfterAnyRubbish(f *testing.F) {
	f.Add([]byte(frameMark))
	f.Add(someClicks(3))
	f.Fuzz(func(t *testing.T, rubbish []byte) {
		segment := slices.Concat(rubbish, framed(someClicks(2), 2, 0))
		frames, _, err := scanSegment(bytes.NewReader(segment), int64(len(segment)))
		if err != nil || clicksIn(frames) != 2 {
			t.Errorf("got %+v, %v", frames, err)
		}
	})
}

func BenchmarkAppendClick(b *testing.B) {
	row, who := rowOf(1), personFrom("t.co")
	var buffer []byte
	for b.Loop() {
		buffer = click.Append(buffer[:0], new(clickOf(row, who, 1_800_000_123)))
	}
}
