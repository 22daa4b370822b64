package codes

import (
	"math/big"
	"strings"
	"testing"
)

func TestDrawnCodesGrowWhenALengthIsCrowded(t *testing.T) {
	for _, kind := range []Kind{KindRandom, KindHash} {
		o := defaults(kind)
		o.CodeLength, o.CodeCheck, o.CodeFiller = 1, true, []int{1}
		n := startWith(t, o, Parts{})
		n.findFree(func(code string) bool { return len(code) < 5 })
		if code := n.code(Want{}); len(code) != 5 {
			t.Errorf("%s: with 3 and 4 characters used up, the next code is %s", kind, code)
		}
	}
}

func TestRestartFindsAFreeLengthHoweverManyAreFull(t *testing.T) {
	o := defaults(KindRandom)
	o.CodeLength, o.CodeAlphabet = 1, "01"
	if code := startWith(t, o, Parts{}).findFree(func(code string) bool { return len(code) < 40 }); len(code) != 40 {
		t.Errorf("got %s, want the first length that has room", code)
	}
}

func TestLinksThatClashTogetherGrowTheLengthOnce(t *testing.T) {
	n := startWith(t, defaults(KindRandom), Parts{})
	for range 3 {
		if code := n.code(Want{Clashes: crowdedAfter, Taken: "0123456"}); len(code) != 8 {
			t.Errorf("got %s, want 8 characters", code)
		}
	}
}

func TestUUIDCodesAreVersion4In22Characters(t *testing.T) {
	codes := startWith(t, defaults(KindUUID), Parts{}).take(1000)
	wantDistinct(t, codes)
	for _, code := range codes {
		// math/big orders its base 62 digits as Base62 does.
		number, ok := new(big.Int).SetString(code, 62)
		if !ok || len(code) != 22 || number.BitLen() > 128 {
			t.Fatalf("%s is not 128 bits in 22 characters", code)
		}
		if id := number.FillBytes(make([]byte, 16)); id[6]>>4 != 4 || id[8]>>6 != 2 {
			t.Fatalf("%s is %x, which is no version 4 UUID", code, id)
		}
	}
}

func TestUnguessableCodesFavourNoCharacter(t *testing.T) {
	const each = 5000
	var all strings.Builder
	for range 62 * each / 16 {
		all.WriteString(Unguessable())
	}
	// A tenth is 7 standard deviations, and half of what a plain byte%62 adds.
	for _, r := range Base62 {
		if got := strings.Count(all.String(), string(r)); got < each*0.9 || got > each*1.1 {
			t.Errorf("%c was drawn %d times, want about %d", r, got, each)
		}
	}
}
