package clicks

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"duan/internal/store"
	"duan/internal/store/tally"
)

func framed(clicks []byte) []byte {
	frame := append(make([]byte, frameHeader), clicks...)
	fillHeader(frame)
	return frame
}

// someClicks returns n encoded clicks, spread over that many links at most.
func someClicks(n int) (clicks []byte) {
	random := rand.New(rand.NewPCG(1, uint64(n)))
	for range n {
		v := personFrom(fmt.Sprint("site", random.IntN(5)))
		v.Bot = random.IntN(4) == 0
		clicks = appendClick(clicks, store.Quarter(2_000_000+random.IntN(2)), rowOf(random.IntN(n)), v)
	}
	return clicks
}

// threeFrames returns a segment whose frames hold two clicks each.
func threeFrames() (segment []byte, frameSize int) {
	frame := framed(someClicks(2))
	return slices.Repeat(frame, 3), len(frame)
}

// recovered returns the visits that a start and a stop ship from a segment.
func recovered(t *testing.T, folder string, segment []byte) int64 {
	t.Helper()
	must(t, os.WriteFile(filepath.Join(folder, "EARLIER-000000000001"+segmentSuffix), segment, 0o600))
	r := startRig(t, folder, 1<<20, newLedger())
	must(t, r.Close(t.Context()))
	if left := r.Backlog(); left != 0 {
		t.Errorf("%d bytes are left in the journal", left)
	}
	return r.ledger.visits()
}

func TestAJournalCutAtAnyByteGivesItsWholeFrames(t *testing.T) {
	segment, frameSize := threeFrames()
	folder := t.TempDir()
	for cut := range len(segment) + 1 {
		if got, want := recovered(t, folder, segment[:cut]), int64(cut/frameSize*2); got != want {
			t.Fatalf("cut at byte %d: %d visits, want %d", cut, got, want)
		}
	}
}

func TestAJournalDamagedAtAnyByteGivesTheFramesBefore(t *testing.T) {
	segment, frameSize := threeFrames()
	folder := t.TempDir()
	for at := range segment {
		damaged := slices.Clone(segment)
		damaged[at] ^= 0x10
		if got, want := recovered(t, folder, damaged), int64(at/frameSize*2); got != want {
			t.Fatalf("damaged at byte %d: %d visits, want %d", at, got, want)
		}
	}
}

func TestZerosLeftByAPowerCutAreNotClicks(t *testing.T) {
	segment, _ := threeFrames()
	if got := recovered(t, t.TempDir(), append(segment, make([]byte, 4099)...)); got != 6 {
		t.Errorf("%d visits, want 6", got)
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
	must(t, sumSegment(bytes.NewReader(segment), func(counts []store.Count) error {
		shipments = append(shipments, counts)
		return nil
	}))
	return shipments
}

func TestASegmentAlwaysGivesTheSameShipments(t *testing.T) {
	segment := framed(someClicks(3000))
	first := shipmentsOf(t, segment)
	if len(first) < 3 || !reflect.DeepEqual(first, shipmentsOf(t, segment)) {
		t.Errorf("two readings differ, or %d shipments are too few to tell", len(first))
	}
}

func FuzzAnySegmentGivesSumsThatAddUp(f *testing.F) {
	segment, _ := threeFrames()
	f.Add(segment)
	f.Add(someClicks(5))
	f.Fuzz(func(t *testing.T, data []byte) {
		// Random bytes never pass a checksum, so they are also tried inside a frame.
		for _, c := range slices.Concat(slices.Concat(shipmentsOf(t, data), shipmentsOf(t, framed(data)))...) {
			for d := range tally.Channel {
				var sum int64
				for _, share := range c.Of(d) {
					sum += share.Clicks
				}
				if sum != c.Clicks {
					t.Fatalf("dimension %d of %+v adds up to %d", d, c, sum)
				}
			}
		}
	})
}
