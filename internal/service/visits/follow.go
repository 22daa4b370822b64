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

var (
	gone   = Answer{Status: 410, Page: PageGone}
	usedUp = Answer{Status: 410, Page: PageUsedUp}
)

// askAgain declines a prefetch. A browser would use a prefetched redirect for the
// click, which would then go uncounted, but it discards an error. A 5xx would set
// off alerts and a balancer's retries.
var askAgain = Answer{Status: 412, Page: PageUnavailable}

// destination returns where a visit leads, or "" if that is banned.
func (s *Service) destination(v *Visit, entry *cache.Entry) string {
	verdict := s.bans.CachedVerdict(&entry.Link, &entry.Verdict)
	if verdict == banlist.Banned {
		return ""
	}
	if !entry.ForwardQuery || v.Query == "" {
		return entry.LongURL
	}
	location := link.WithQuery(entry.LongURL, v.Query)
	if verdict == banlist.AskEachVisit && s.bans.MatchURL(location) != 0 {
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
	if !entry.Active(s.now) {
		if s.isUsedUp(entry) {
			return s.readmit(ctx, v, entry, answer.Location)
		}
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
		verdict, refusal := s.admit(ctx, v, entry, counts, who.Bot)
		if verdict == refused {
			return refusal
		}
		counts = counts && verdict != readmitted
	}
	if v.Purpose == Prefetch {
		return askAgain
	}
	if v.Method == "POST" {
		answer.Status = 303
	}
	answer.Permanent = link.IsPermanent(answer.Status)
	if counts {
		s.clicks.Record(&entry.Row, &who)
	}
	return answer
}

// isUsedUp reports whether a link would work if it had visits left.
func (s *Service) isUsedUp(entry *cache.Entry) bool {
	return entry.Status(s.now(), false) == link.StatusUsedUp
}

// field returns a field of the posted form.
func (v *Visit) field(name string) string {
	form, _ := url.ParseQuery(strings.Clone(v.Form))
	return form.Get(name)
}

func (s *Service) classify(v *Visit) visitor.Visitor {
	clues := visitor.Clues{UserAgent: v.UserAgent, Referrer: v.Referrer, Query: v.Query, Address: s.address(v)}
	if v.Country != "" && s.proxies.Trusts(v.Peer) {
		clues.Country = v.Country
	}
	if v.Method != "POST" {
		return s.classifier.Classify(&clues)
	}
	// The referrer is our own page, and whoever sends its form is a person.
	clues.Referrer = ""
	who := s.classifier.Classify(&clues)
	if who.Bot {
		const unknown = visitor.Unknown
		return visitor.Visitor{
			Identity: who.Identity, Source: visitor.Direct,
			Country: unknown, Device: unknown, Browser: unknown, System: unknown,
		}
	}
	return who
}
