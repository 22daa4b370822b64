package store

import (
	"encoding/json"
	"slices"
	"testing"
	"unicode"

	"duan/internal/link"
)

func TestAFragmentHoldsNoCharacterThatCanBeStoredInAnotherForm(t *testing.T) {
	for stored := rune(0); stored <= unicode.MaxRune; stored++ {
		for _, fragment := range NewPrefilter(link.ParseSearch(string(stored))) {
			isCapital := stored <= unicode.MaxASCII && fragment == string(unicode.ToLower(stored))
			encoded, _ := json.Marshal(fragment)
			if fragment != string(stored) && !isCapital || string(encoded) != `"`+fragment+`"` {
				t.Errorf("%U matches the fragment %q, which JSON writes as %s", stored, fragment, encoded)
			}
		}
	}
}

func TestAPrefilterKeepsTheLongestFragments(t *testing.T) {
	got := NewPrefilter(link.ParseSearch("Invoice 上海 é a&b"))
	if want := (Prefilter{"nvo", "上", "ce"}); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
