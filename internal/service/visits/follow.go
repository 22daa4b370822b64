package visits

import (
	"context"
	"net/url"
	"strings"

	"duan/internal/link"
	"duan/internal/node/banlist"
	"duan/internal/node/cache"
	"duan/internal/node/visitor"
)

var gone = Answer{Status: 410, Page: PageGone}

// askAgain declines a prefetch. A browser would use a prefetched redirect for the
// click, which would then go uncounted, but it discards an error. A 5xx would set
// off alerts and a balancer's retries.
var askAgain = Answer{Status: 412, Page: PageUnavailable}

// destination returns where a visit leads, or "" if the link does not work.
func (s *Service) destination(v *Visit, entry *cache.Entry) string {
	verdict := s.Bans.Judge(&entry.Link, &entry.Verdict)
	if !entry.Active(s.Now) || verdict == banlist.Banned {
		return ""
	}
	if !entry.ForwardQuery || v.Query == "" {
		return entry.LongURL
	}
	location := link.WithQuery(entry.LongURL, v.Query)
	if verdict == banlist.AskEachVisit && s.Bans.MatchURL(location) != 0 {
		return ""
	}
	return location
}

// follow answers a visit to a link that exists.
func (s *Service) follow(ctx context.Context, v *Visit, entry *cache.Entry) Answer {
	if err := entry.CheckFormat(); err != nil {
		return s.refusal(err)
	}
	answer := Answer{Status: entry.RedirectStatus(), Location: s.destination(v, entry)}
	if answer.Location == "" {
		return gone
	}
	if v.Method == "POST" && !entry.Hidden() {
		return badMethod
	}
	counts := v.Method != "HEAD" && v.Purpose == Click
	var who visitor.Visitor
	if counts {
		who = s.classify(v)
	}
	if entry.Limited() {
		if refusal, refused := s.turnAway(ctx, v, entry, counts, who.Bot); refused {
			return refusal
		}
	}
	if v.Purpose == Prefetch {
		return askAgain
	}
	if v.Method == "POST" {
		answer.Status = 303
	}
	answer.Permanent = link.IsPermanent(answer.Status)
	if counts {
		s.Clicks.Record(&entry.Row, &who)
	}
	return answer
}

// turnAway applies a link's limits, the one that cannot be undone last.
func (s *Service) turnAway(ctx context.Context, v *Visit, entry *cache.Entry, counts, bot bool) (Answer, bool) {
	posted := v.Method == "POST" && counts
	switch {
	case entry.PasswordHash != "" && !posted:
		return Answer{Status: 200, Page: PagePassword}, true
	case entry.MaxVisits > 0 && (!counts || bot):
		return Answer{Status: 200, Page: PageConfirm}, true
	case entry.PasswordHash != "":
		tries := s.Limits.Password(s.address(v), "link "+string(entry.ID))
		right, err := s.Hasher.Verify(ctx, entry.PasswordHash, v.field("password"), tries)
		if err != nil {
			return s.refusal(err), true
		} else if !right {
			return Answer{Status: 200, Page: PageWrongPassword}, true
		}
	}
	visits := 0
	if counts {
		visits = 1
	}
	if err := s.Limits.Visit(ctx, string(entry.ID), entry.VisitRate, visits); err != nil {
		return s.refusal(err), true
	}
	if entry.MaxVisits == 0 {
		return Answer{}, false
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	allowed, err := s.Store.UseVisit(ctx, entry.ID, entry.MaxVisits)
	if err != nil {
		return s.refusal(err), true
	}
	// The next visit reads how many are left, and so learns when none is.
	s.Cache.Forget(entry.Ref)
	return gone, !allowed
}

// field returns a field of the posted form.
func (v *Visit) field(name string) string {
	form, _ := url.ParseQuery(strings.Clone(v.Form))
	return form.Get(name)
}

func (s *Service) classify(v *Visit) visitor.Visitor {
	clues := visitor.Clues{UserAgent: v.UserAgent, Referrer: v.Referrer, Query: v.Query, Address: s.address(v)}
	if v.Country != "" && s.Proxies.Trusts(v.Peer) {
		clues.Country = v.Country
	}
	if v.Method != "POST" {
		return s.Classifier.Classify(&clues)
	}
	// The referrer is our own page, and whoever sends its form is a person.
	clues.Referrer = ""
	who := s.Classifier.Classify(&clues)
	if who.Bot {
		const unknown = visitor.Unknown
		return visitor.Visitor{Source: visitor.Direct, Country: unknown, Device: unknown, Browser: unknown, System: unknown}
	}
	return who
}
