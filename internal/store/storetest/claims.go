package storetest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"duan/internal/store"
)

// The listing comes first, while it knows every claim in the store.
var claimChecks = []check{
	{"ComeInTheOrderOfBytes", claimsComeInOrder},
	{"TiedTokenStaysAsItIs", tiedTokenStaysAsItIs},
	{"RacingClaimsAgree", racingClaimsAgree},
}

func (t fixture) claims(limit int) []store.Claim {
	t.Helper()
	return pageThrough(t, limit, func(last store.Claim) ([]store.Claim, error) {
		return t.store.Claims(t.Context(), last.Token, limit)
	})
}

func claimsComeInOrder(t fixture) {
	inserted, claimed, refused := indexedRow(), newRow(), indexedRow()
	refused.Fold = inserted.Fold
	t.insert(inserted, claimed, newRow())
	t.tryInsert(refused)
	var want []store.Claim
	for _, key := range lookalikeBytes {
		want = append(want, store.Claim{Token: store.Token(key + strings.Repeat("#", 16-len(key))), ID: claimed.ID})
	}
	t.must(t.store.Claim(t.Context(), want))

	want = append(want, store.Claim{Token: inserted.Token, ID: inserted.ID})
	slices.SortFunc(want, func(a, b store.Claim) int { return cmp.Compare(a.Token, b.Token) })
	for _, limit := range []int{1, 7, 1000} {
		if got := t.claims(limit); !slices.Equal(got, want) {
			t.Fatalf("in pages of %d:\n got %q\nwant %q", limit, got, want)
		}
	}
}

func tiedTokenStaysAsItIs(t fixture) {
	first, second, fresh := indexedRow(), newRow(), newToken()
	t.insert(first, second)
	t.must(t.store.Claim(t.Context(), []store.Claim{
		{Token: first.Token, ID: second.ID}, {Token: fresh, ID: second.ID}, {Token: fresh, ID: second.ID},
	}))
	t.must(t.store.Claim(t.Context(), []store.Claim{{Token: fresh, ID: first.ID}}))
	t.wantRows("ByTokens", t.byTokens(first.Token, fresh), first, second)

	late := newRow()
	late.Token = fresh
	if t.tryInsert(late)[0] {
		t.Error("Insert took a token that Claim had tied")
	}

	kept, free, unused := newRow(), newToken(), newToken()
	kept.OtherTokens, late.OtherTokens = []store.Token{fresh, free}, []store.Token{unused}
	if stored := t.tryInsert(kept, late); !stored[0] || stored[1] {
		t.Errorf("with other tokens, Insert stored %v", stored)
	}
	kept.OtherTokens = nil
	t.wantRows("ByTokens", t.byTokens(fresh, free, unused), second, kept, nil)
}

func racingClaimsAgree(t fixture) {
	rows, token := make([]*store.Row, racers), newToken()
	for i := range rows {
		rows[i] = newRow()
	}
	t.insert(rows...)
	seen := make([]store.ID, racers)
	t.race(func(i int) error {
		if err := t.store.Claim(t.Context(), []store.Claim{{Token: token, ID: rows[i].ID}}); err != nil {
			return err
		}
		tied, err := t.store.ByTokens(t.Context(), []store.Token{token})
		if err != nil {
			return err
		}
		if tied[0] == nil {
			return fmt.Errorf("racer %d claimed the token and finds it free", i)
		}
		seen[i] = tied[0].ID
		return nil
	})
	if len(slices.Compact(slices.Clone(seen))) != 1 {
		t.Errorf("the racers saw different links: %q", seen)
	}
}
