package jobs

import (
	"os"
	"slices"
	"testing"

	"duan/internal/service/batch"
)

func TestAnErasureRemovesTheFilesThatHoldItsLink(t *testing.T) {
	const hers, others = "url\nhttps://example.com/a\nhttps://example.com/hers\n", "url\nhttps://example.com/a\n"
	for _, restart := range []bool{false, true} {
		f := newFixture(t)
		run := f.run(f.upload(hers, Ready), Done)
		counted, err := f.CountResult(admin, run.ID)
		must(t, err)
		f.await(counted, Done)
		neverRun := f.upload(hers, Ready)
		kept := []string{f.run(f.upload(others, Ready), Done).ID, f.upload(others, Ready).ID}
		slices.Sort(kept)

		_, err = f.batch.Erase(t.Context(), admin, batch.Selection{Where: batch.Where{LongURL: batch.Values{"https://example.com/hers"}}})
		must(t, err)
		if restart { // as a node that was down during the erasure
			f.reopen(f.folder)
		}
		must(t, f.RemoveErased(t.Context()))

		folders, err := os.ReadDir(f.folder)
		must(t, err)
		var left []string
		for _, folder := range folders {
			left = append(left, folder.Name())
		}
		if !slices.Equal(left, kept) || len(f.List(admin)) != len(kept) {
			t.Errorf("restart %t: %v are left, want %v and not %s, %s or %s", restart, left, kept, run.ID, counted, neverRun.ID)
		}

		later := f.upload(hers, Ready)
		must(t, f.RemoveErased(t.Context()))
		f.await(later.ID, Ready)
	}
}
