package tally_test

import (
	"bytes"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"duan/internal/store/tally"
)

// visit is one click's value in each dimension.
type visit [tally.Dimensions]string

// Few names, so that they meet often; Other is among them because a visitor can
// send it.
var visits = rapid.SliceOfN(rapid.Custom(func(t *rapid.T) (v visit) {
	for d := range v {
		v[d] = rapid.SampledFrom([]string{"", "a", "A", "b", "c", "z", "短", "\x00\xff", tally.Other}).Draw(t, "name")
	}
	return v
}), 0, 30)

// tallyOf counts visits without the help of Sum.
func tallyOf(visits []visit) tally.Tally {
	t := tally.Tally{Total: tally.Total{Clicks: int64(len(visits)), Bots: 3 * int64(len(visits))}}
	for d := range tally.Dimensions {
		clicks := map[string]int64{}
		for _, v := range visits {
			clicks[v[d]]++
		}
		for _, name := range slices.Sorted(maps.Keys(clicks)) {
			t.Shares = append(t.Shares, tally.Share{Dimension: d, Name: name, Clicks: clicks[name]})
		}
	}
	return t
}

func equal(a, b tally.Tally) bool { return a.Total == b.Total && slices.Equal(a.Shares, b.Shares) }

func TestSumCountsBothAndChangesNeither(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x, y := visits.Draw(t, "x"), visits.Draw(t, "y")
		a, b := tallyOf(x), tallyOf(y)
		if got, want := tally.Sum(a, b), tallyOf(slices.Concat(x, y)); !equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
		if !equal(a, tallyOf(x)) || !equal(b, tallyOf(y)) {
			t.Fatal("Sum changed an argument")
		}
	})
}

func TestBreakdownsAddUpHoweverOftenMergedAndTrimmed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var sum tally.Tally
		var clicks int64
		for _, batch := range rapid.SliceOfN(visits, 1, 5).Draw(t, "batches") {
			limit := rapid.IntRange(0, 9).Draw(t, "limit")
			sum, clicks = tally.Sum(sum, tallyOf(batch)).Trim(limit), clicks+int64(len(batch))
			for i := 1; i < len(sum.Shares); i++ {
				if tally.Compare(sum.Shares[i-1], sum.Shares[i]) >= 0 {
					t.Fatalf("out of order, or a value twice: %v", sum.Shares)
				}
			}
			for d := range tally.Dimensions {
				named, shared := 0, int64(0)
				for _, s := range sum.Of(d) {
					shared += s.Clicks
					if s.Name != tally.Other {
						named++
					}
				}
				if shared != clicks || sum.Clicks != clicks || sum.Bots != 3*clicks || named > limit {
					t.Fatalf("%d clicks trimmed to %d values gave %v, with %v", clicks, limit, sum.Total, sum.Of(d))
				}
			}
		}
	})
}

func TestTrimKeepsTheLargestAsTheyAre(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		drawn, limit := visits.Draw(t, "visits"), rapid.IntRange(0, 9).Draw(t, "limit")
		whole := tallyOf(drawn)
		trimmed := whole.Trim(limit)
		if !equal(whole, tallyOf(drawn)) || !equal(trimmed.Trim(limit), trimmed) {
			t.Fatal("Trim changed its receiver, or trimming twice changed more")
		}
		named := func(shares []tally.Share) []tally.Share {
			sorted := slices.SortedFunc(slices.Values(shares), tally.LargestFirst)
			return slices.DeleteFunc(sorted, func(s tally.Share) bool { return s.Name == tally.Other })
		}
		for d := range tally.Dimensions {
			all := named(whole.Of(d))
			if got, want := named(trimmed.Of(d)), all[:min(limit, len(all))]; !slices.Equal(got, want) {
				t.Fatalf("kept %v, want %v", got, want)
			}
		}
	})
}

func TestLargestComeFirstAndTiesGoByName(t *testing.T) {
	want := []tally.Share{{Name: "z", Clicks: 9}, {Name: "a", Clicks: 2}, {Name: "b", Clicks: 2}}
	got := []tally.Share{want[2], want[1], want[0]}
	if slices.SortFunc(got, tally.LargestFirst); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestStoredFormIsPinned(t *testing.T) {
	shares := []tally.Share{
		{tally.Source, "t.co", 300}, {tally.Country, "CN", 1}, {tally.Device, "", 2},
		{tally.Browser, "b", 3}, {tally.System, "s", 4}, {tally.Channel, "c", 5},
	}
	const want = "\x00\x04t.co\xac\x02" + "\x01\x02CN\x01" + "\x02\x00\x02" + "\x03\x01b\x03" + "\x04\x01s\x04" + "\x05\x01c\x05"
	if got := tally.Encode(shares); string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if tally.Encode(nil) == nil {
		t.Error("no shares are encoded as nil, which SQL takes for NULL")
	}
}

func TestDecodeReversesEncodeIntoItsOwnMemory(t *testing.T) {
	share := rapid.Custom(func(t *rapid.T) tally.Share {
		return tally.Share{
			Dimension: tally.Dimension(rapid.IntRange(0, int(tally.Dimensions)-1).Draw(t, "dimension")),
			Name:      string(rapid.SliceOfN(rapid.Byte(), 0, 300).Draw(t, "name")),
			Clicks:    rapid.Int64Min(0).Draw(t, "clicks"),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOf(share).Draw(t, "shares")
		data := tally.Encode(want)
		got, err := tally.Decode(data)
		clear(data)
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %v, %v; want %v", got, err, want)
		}
	})
}

var damaged = [][]byte{
	{0}, {0, 1}, {0, 1, 'a'}, {0, 1, 'a', 0x80}, {0, 9, 'a', 1},
	append([]byte{0}, bytes.Repeat([]byte{0xff}, 11)...),
}

func TestDamagedDataIsRefused(t *testing.T) {
	for _, data := range damaged {
		if shares, err := tally.Decode(data); err == nil {
			t.Errorf("Decode(%q) = %v", data, shares)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(tally.Encode(tallyOf([]visit{{"t.co", "CN"}}).Shares))
	for _, data := range damaged {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		shares, err := tally.Decode(data)
		if err != nil {
			return
		}
		if again, err := tally.Decode(tally.Encode(shares)); err != nil || !slices.Equal(again, shares) {
			t.Errorf("%v came back as %v, %v", shares, again, err)
		}
	})
}
