package storetest

import (
	"slices"

	"duan/internal/link"
	"duan/internal/store"
	"duan/internal/store/tally"
)

// Each check has a day to itself.
var topChecks = []check{
	{"RanksLinksByPeopleWithinTheSpan", topRanksByPeople},
	{"TiesGoByID", topTiesGoByID},
	{"OwnerAndChannelNarrowIt", ownerAndChannelNarrowTop},
}

func ranked(id store.ID, clicks, bots int64) store.Ranked {
	return store.Ranked{ID: id, Total: tally.Total{Clicks: clicks, Bots: bots}}
}

func topRanksByPeople(t fixture) {
	steadyID, steady := newSubject()
	peakID, peak := newSubject()
	_, crawled := newSubject()
	t.ship(
		count(steady, day0, 4, 1), count(steady, day0+1, 4, 1), count(peak, day0, 10, 500), count(peak, day0-1, 99, 0),
		count(peak, day0+2, 99, 0), count(crawled, day0, 0, 1000), count(store.GroupSubject(0, ""), day0, 1000, 0),
	)
	t.ship(count(steady, day0, 4, 1))
	q := store.TopQuery{Span: store.Span{From: day0, To: day0 + 2}, Limit: 10}
	t.wantTop(q, ranked(steadyID, 12, 3), ranked(peakID, 10, 500))
	q.Limit = 1
	t.wantTop(q, ranked(steadyID, 12, 3))
}

func topTiesGoByID(t fixture) {
	var counts []store.Count
	var want []store.Ranked
	for i, key := range slices.Sorted(slices.Values(lookalikeBytes)) {
		id := store.ID("\x01" + key)
		counts = append(counts, count(store.LinkSubject(id), day1, 5, int64(i%3)))
		want = append(want, ranked(id, 5, int64(i%3)))
	}
	slices.Reverse(counts)
	t.ship(counts...)
	q := store.TopQuery{Span: store.Span{From: day1, To: day2}, Limit: 1000}
	t.wantTop(q, want...)
	q.Limit = 5
	t.wantTop(q, want[:5]...)
}

func ownerAndChannelNarrowTop(t fixture) {
	var all []store.Ranked
	for i, of := range []struct {
		owner   link.Owner
		channel string
	}{{1, "mail"}, {2, "mail"}, {2, "Mail"}, {2, "mail "}, {1, ""}} {
		id, subject := newSubject()
		c := count(subject, day2, int64(10-i), 0)
		c.Owner, c.Channel = of.owner, of.channel
		t.ship(c)
		all = append(all, ranked(id, c.Clicks, 0))
	}
	span := store.Span{From: day2, To: day2 + 1}
	t.wantTop(store.TopQuery{Span: span, Limit: 10}, all...)
	t.wantTop(store.TopQuery{Span: span, Limit: 10, Owner: 1}, all[0], all[4])
	t.wantTop(store.TopQuery{Span: span, Limit: 10, Channel: "mail"}, all[0], all[1])
	t.wantTop(store.TopQuery{Span: span, Limit: 1, Owner: 2, Channel: "mail"}, all[1])
	t.wantTop(store.TopQuery{Span: span, Limit: 10, Owner: 3})
}
