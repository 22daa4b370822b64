package shlink

import (
	"context"
	"slices"
	"strings"
	"time"

	"duan/internal/link"
	"duan/internal/service/query"
	"duan/internal/web/httpx"
)

const (
	usualLinks = 10
	// linkMemory is what one link can take, as a value and again as JSON.
	linkMemory = 2*link.MaxURL + link.MaxSettings
)

type shortURLList struct {
	ShortURLs list[shortURL] `json:"shortUrls"`
}

// linkTest is the filters that duan's own lists lack.
type linkTest struct {
	domain              *string
	with, without       tagTest
	noUsedUp, noExpired bool
	now                 time.Time
}

// tagTest asks for any of some tags, or for all of them.
type tagTest struct {
	tags []string
	all  bool
}

func (q *parameters) tagTest(name string) tagTest {
	test := tagTest{tags: q.tags(name)}
	test.all = q.choice(name+"Mode", "any", "all") == "all" || len(test.tags) == 1
	return test
}

// hasTag finds a tag as it was sent, or as Shlink would have stored it.
func hasTag(tags []string, tag string) bool {
	return slices.Contains(tags, tag) || slices.Contains(tags, foldTag(tag))
}

func (t tagTest) holds(l *link.Link) bool {
	found := 0
	for _, tag := range t.tags {
		if hasTag(l.Tags, tag) {
			found++
		}
	}
	return found > 0 && (!t.all || found == len(t.tags))
}

func (t *linkTest) keeps(l *link.Link) bool {
	switch {
	case t.domain != nil && l.Domain != *t.domain,
		len(t.with.tags) > 0 && !t.with.holds(l),
		t.without.holds(l),
		t.noUsedUp && l.MaxVisits > 0 && l.Used >= l.MaxVisits,
		t.noExpired && !l.ExpiresAt.IsZero() && !t.now.Before(l.ExpiresAt):
		return false
	}
	return true
}

func (a *API) readSurvey(q *parameters) query.Survey {
	test := linkTest{
		domain:    a.domainFilter(q),
		with:      q.tagTest("tags"),
		without:   q.tagTest("excludeTags"),
		noUsedUp:  q.flag("excludeMaxVisitsReached"),
		noExpired: q.flag("excludePastValidUntil"),
		now:       a.services.Now(),
	}
	survey := query.Survey{Keep: test.keeps}
	survey.From, survey.Until = q.period()
	const maxSearch = 500
	search, err := link.CleanText("searchTerm", q.text("searchTerm"), maxSearch)
	q.fail(err)
	// Shlink searches short domains too, unless the call names one.
	isSought := func(domain string) bool { return strings.Contains(domain, strings.ToLower(search)) }
	if search != "" && test.domain == nil && slices.ContainsFunc(a.services.Site.Domains(), isSought) {
		hasWords := link.ParseSearch(search).Match
		survey.Keep = func(l *link.Link) bool { return test.keeps(l) && (isSought(l.Domain) || hasWords(l)) }
	} else {
		survey.Filter.Search = search
	}
	if test.with.all && len(test.with.tags) > 0 && test.with.tags[0] == foldTag(test.with.tags[0]) {
		survey.Filter.Tag = test.with.tags[0] // which has an index
	}
	return survey
}

func (q *parameters) oldestFirst() bool {
	switch q.text("orderBy") {
	case "", "dateCreated-DESC":
		return false
	case "dateCreated", "dateCreated-ASC":
		return true
	}
	q.fail(errBadOrder.New().In("orderBy"))
	return false
}

func (a *API) listShortURLs(ctx context.Context, c *call) error {
	survey := a.readSurvey(c.query)
	wanted := c.query.paging(usualLinks)
	oldestFirst := c.query.oldestFirst()
	if c.query.err != nil {
		return c.query.err
	}
	most := query.MaxPage
	if wanted.size != allItems {
		most = min(wanted.size, most)
	}
	release, err := a.services.Memory.Reserve(ctx, c.actor.ID, httpx.PageMemory+int64(most)*linkMemory)
	if err != nil {
		return err
	}
	defer release()

	found, err := a.services.Query.Survey(ctx, c.actor, survey)
	if err != nil {
		return err
	}
	if oldestFirst && found.Capped {
		return errOldestUnknown.New().In("orderBy")
	}
	if oldestFirst {
		found.Reverse()
	}
	page, err := wanted.among(found.Len(), found.Capped)
	if err != nil {
		return err
	}
	if page.ItemsInCurrentPage > most {
		return errLongPage.New(most).In("itemsPerPage")
	}
	views, err := found.Views(ctx, page.from, page.to)
	if err != nil {
		return err
	}
	return answer(c, shortURLList{listOf(page, views, a.show)})
}
