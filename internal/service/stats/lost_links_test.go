package stats_test

import (
	"testing"

	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/service/stats"
	"duan/internal/store"
)

func TestARankingLeavesOutLinksThatAreLostOrNowAnothers(t *testing.T) {
	now := at("2027-01-10T12:00:00Z")
	w := newWorld(t, now)
	mei := accounts.Actor{ID: 7, Role: accounts.Member, Scope: accounts.Full}
	kept := w.create(mei, link.Request{LongURL: "https://example.com/kept"})[0]
	// Her clicks on two lost links have reached the store, and one alias is taken again.
	retaken := *w.create(admin, link.Request{LongURL: "https://example.com/private"})[0]
	retaken.Owner = mei.ID
	lost := retaken
	lost.ID = "\x02lost"
	for _, row := range []*store.Row{kept, &retaken, &lost} {
		w.click(now, row, person("t.co"))
	}
	w.settle()

	ranking, err := w.Top(t.Context(), mei, link.Filter{}, stats.Period{}, 10)
	must(t, err)
	if len(ranking.Links) != 1 || ranking.Links[0].Link.Code != kept.Code {
		t.Errorf("her ranking is %+v", ranking.Links)
	}
}
