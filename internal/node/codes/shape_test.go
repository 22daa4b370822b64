package codes

import (
	"slices"
	"strings"
	"testing"
)

func TestCheckCharacterOfDecimalDigitsIsLuhns(t *testing.T) {
	if got := (shape{alphabet: Base62[:10], check: true}).spell([]byte{7, 9, 9, 2, 7, 3, 9, 8, 7, 1}); got != "79927398713" {
		t.Errorf("got %s, want 79927398713", got)
	}
}

func TestCheckCharacterCatchesEverySingleWrongCharacter(t *testing.T) {
	alphabets := []string{"shuffled", "lowercase", "readable"}
	for radix := 2; radix <= len(usable); radix++ {
		alphabets = append(alphabets, usable[:radix])
	}
	for _, name := range alphabets {
		o := defaults(KindCounter)
		o.CodeAlphabet, o.CodeLength, o.CodeOrder, o.CodeCheck, o.CodeFiller, o.PoolSize = name, 3, Plain, true, []int{2}, 0
		mistyped := o.Mistyped(Secret{1})
		// Counting takes the last digit, which is a doubled one, through every value.
		for _, code := range startWith(t, o, Parts{Secret: Secret{1}, Leaser: &distantLeaser{}}).take(min(len(name)*len(name), 65)) {
			for i := range code {
				for _, r := range usable {
					if typed := code[:i] + string(r) + code[i+1:]; mistyped(typed) != (typed != code) {
						t.Fatalf("alphabet %s: for %s typed as %s, mistyped is %t", name, code, typed, mistyped(typed))
					}
				}
			}
		}
	}
}

func TestOnlyWhatLooksLikeACheckedCodeIsCalledMistyped(t *testing.T) {
	o := defaults(KindCounter)
	if o.Mistyped(Secret{})("00000001") {
		t.Error("a code is called mistyped although codes have no check character")
	}
	o.CodeCheck = true
	for _, code := range []string{"", "sale", "menu.html", "春节活动", "a-much-longer-alias"} {
		if o.Mistyped(Secret{})(code) {
			t.Errorf("%q is called mistyped", code)
		}
	}
}

func TestFillerIsRandomAndLeavesTheNumberAsItIs(t *testing.T) {
	o := plain(KindCounter)
	o.CodeLength, o.CodeFiller = 2, []int{5, 1, 3}
	fillers := map[string]bool{}
	for i, code := range startWith(t, o, Parts{Leaser: &distantLeaser{}}).take(100) {
		if len(code) != 5 || numberOf(code[1:2]+code[3:4]) != uint64(i) {
			t.Fatalf("code %d is %s", i, code)
		}
		fillers[code[:1]+code[2:3]+code[4:]] = true
	}
	if len(fillers) < 90 {
		t.Errorf("100 codes have only %d different fillers", len(fillers))
	}
}

func TestEveryGeneratorKeepsToItsAlphabet(t *testing.T) {
	records := openStore(t)
	for _, kind := range []Kind{KindCounter, KindHash, KindRandom, KindSnowflake, KindUUID} {
		for name, never := range map[string]string{"readable": "0Oo1lI", "lowercase": Base62[36:], Base62[:10]: Base62[10:]} {
			o := defaults(kind)
			o.CodeAlphabet, o.CodeCheck, o.CodeFiller = name, true, []int{1}
			if all := strings.Join(start(t, o, records).take(200), " "); strings.ContainsAny(all, never) {
				t.Errorf("%s with the alphabet %s made %s", kind, name, all)
			}
		}
	}
}

func TestShuffledAlphabetIsAnOrderOfBase62ThatFollowsTheSecret(t *testing.T) {
	shuffled := func(secret Secret) string {
		characters, err := alphabet("shuffled", secret)
		must(t, err)
		return characters
	}
	got := shuffled(Secret{1})
	wantDistinct(t, []string{got, shuffled(Secret{2}), Base62})
	if again := shuffled(Secret{1}); got != again || !slices.Equal(slices.Sorted(slices.Values([]byte(got))), slices.Sorted(slices.Values([]byte(Base62)))) {
		t.Errorf("got %s and then %s", got, again)
	}
}
