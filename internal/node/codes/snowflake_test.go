package codes

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"duan/internal/store"
)

// clock is set by the test. It is for generators that have no pool.
type clock struct{ time.Time }

func newClock() *clock { return &clock{time.UnixMilli(snowflakeEpoch).AddDate(1, 0, 0)} }

func (c *clock) move(by time.Duration) { c.Time = c.Add(by) }

func startSnowflake(t *testing.T, records store.Records, c *clock) node {
	return startWith(t, plain(KindSnowflake), Parts{Records: records, Now: func() time.Time { return c.Time }})
}

func TestSnowflakeHoldsTimeNodeAndSequence(t *testing.T) {
	records, c := openStore(t), newClock()
	since := uint64(c.UnixMilli() - snowflakeEpoch)
	for number := range uint64(3) {
		for i, code := range startSnowflake(t, records, c).take(4098) {
			// The 4,097th id of a millisecond borrows the next one.
			if want := (since+uint64(i/4096))<<22 | number<<12 | uint64(i%4096); numberOf(code) != want {
				t.Fatalf("id %d of node %d is %x, want %x", i, number, numberOf(code), want)
			}
		}
	}
}

func TestSnowflakeKeepsRisingWhenTheClockStepsBack(t *testing.T) {
	c := newClock()
	n := startSnowflake(t, openStore(t), c)
	var last uint64
	for _, step := range []time.Duration{0, time.Millisecond, -time.Millisecond, time.Hour, -time.Hour, -5 * 365 * 24 * time.Hour} {
		c.move(step)
		for _, code := range n.take(5000) {
			if numberOf(code) <= last {
				t.Fatalf("after a step of %v, %d follows %d", step, numberOf(code), last)
			}
			last = numberOf(code)
		}
	}
}

func TestSnowflakeRepeatsNoIDWhenARestartRelivesTheSameTime(t *testing.T) {
	records := openStore(t)
	var codes []string
	for _, crash := range []bool{true, false, false, true, true, false} {
		clocks := []*clock{newClock(), newClock()}
		nodes := []node{startSnowflake(t, records, clocks[0]), startSnowflake(t, records, clocks[1])}
		for range 5 {
			for i, n := range nodes {
				codes = append(codes, n.take(50)...)
				clocks[i].move(time.Duration(i+1) * 4 * time.Minute)
			}
		}
		if !crash {
			nodes[0].stop()
			nodes[1].stop()
		}
	}
	wantDistinct(t, codes)
}

func TestCleanStopFreesTheNodeNumber(t *testing.T) {
	records, c := openStore(t), newClock()
	for range 3 {
		n := startSnowflake(t, records, c)
		if number := numberOf(n.code(Want{})) >> 12 & 1023; number != 0 {
			t.Errorf("a lone node got the number %d", number)
		}
		n.stop()
		c.move(time.Second)
	}
}

func TestSnowflakeBorrowsLaterTimeWhenEveryNodeNumberIsLeased(t *testing.T) {
	records, c := openStore(t), newClock()
	until := c.UnixMilli() - snowflakeEpoch + nodeLease
	leases := make([]store.Record, 1024)
	for i := range leases {
		var err error
		leases[i], err = store.Encode(store.KindNode, strconv.Itoa(i), nodeRecord{Until: until})
		must(t, err)
	}
	must(t, records.AddRecords(t.Context(), leases))
	codes := slices.Concat(startSnowflake(t, records, c).take(2), startSnowflake(t, records, c).take(2))
	wantDistinct(t, codes)
	for _, code := range codes {
		if made := int64(numberOf(code) >> 22); made < until {
			t.Errorf("an id has the time %d, which is leased to others until %d", made, until)
		}
	}
}
