package linkpages

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/service/batch"
	"duan/internal/service/links"
	"duan/internal/web/dashboard/page"
	"duan/internal/web/i18n"
)

// All the links that match a filter are changed in three steps, each of which has
// the filter in its address: choosing a change, confirming it, and going on with
// it for as long as one request is too short.
const (
	// countingTime is how long a page counts links, and changingTime how long a
	// request goes on starting further pages of a change.
	countingTime = 15 * time.Second
	changingTime = 3 * time.Second
)

// manyAction is what is to be done with the links.
type manyAction string

const (
	editAll    manyAction = "edit"
	disableAll manyAction = "disable"
	enableAll  manyAction = "enable"
	eraseAll   manyAction = "erase"
)

type manyData struct {
	// Link is set if the selection is one link.
	Link string
	// List is the address of the links, and Start that of the first step.
	List, Start string
	// OwnOnly is set for an admin whose filter names no owner.
	OwnOnly bool
	// ForOwn and ForAll, if set, review an erasure again for the viewer's place and for every owner.
	ForOwn, ForAll string
	// Do is empty at the first step. Running is set at the third.
	Do      manyAction
	Running bool
	Set     batch.Changes
	// Counts has a Next if there was no time to count all.
	Counts  batch.Progress
	Counted bool
}

// pager does one page of a change.
type pager func(batch.Selection) (batch.Progress, error)

// manySelection returns the links that the address names. The first step's form
// has a field for the owner, which may be left empty; no other filter may.
func (rq *request) manySelection() batch.Selection {
	query := rq.URL.Query()
	if query.Has("do") && query.Get("owner") == "" {
		query.Del("owner")
	}
	return batch.Selection{Where: batch.WhereOf(query), Code: query.Get("code"), Domain: query.Get("domain")}
}

func manyPage(rq *request) error {
	selection := rq.manySelection()
	data := rq.newManyData(selection)
	pager, err := rq.readPager(&data)
	switch {
	case err != nil:
	case pager != nil && rq.Text("cursor") != "":
		data.Running = true
		data.Counts, err = rq.countsSoFar()
	case pager != nil:
		selection.DryRun = true
		err = takePages(pager, selection, countingTime, &data.Counts)
	}
	if selection.Code != "" && (err != nil || pager == nil) { // one link's first step is its own pager
		return cmp.Or(err, error(page.ErrNoPage))
	}
	if batch.IsOtherOwnersMatch(err) {
		data.ForOwn = rq.erasingFor(selection, rq.App.Accounts.Name(rq.Actor().Place()))
	}
	if data.ForOwn != "" || len(data.Counts.OtherOwners) > 0 {
		data.ForAll = rq.erasingFor(selection, link.AllOwners)
	}
	if err != nil {
		rq.Fail(err)
		data.Do, data.Running, data.Counts = "", false, batch.Progress{}
	}
	data.Counted = data.Do != ""
	if !data.Counted {
		count := func(s batch.Selection) (batch.Progress, error) {
			return rq.App.Batch.Count(rq.Context(), rq.Actor(), s)
		}
		err := takePages(count, selection, countingTime, &data.Counts)
		if fault.Explain(err).Field() == "owner" {
			rq.Fail(err)
		} else if err != nil {
			return err
		}
	}
	return show(rq, "many", "links", data)
}

// erasingFor returns the address at which to confirm an erasure for another owner.
func (rq *request) erasingFor(selection batch.Selection, owner string) string {
	where := selection.Where
	where.Owner, where.Team = batch.Values{owner}, nil
	query := where.Query()
	query.Set("do", string(eraseAll))
	return page.WithQuery(rq.Path("links/edit"), query)
}

func (rq *request) newManyData(selection batch.Selection) manyData {
	query := selection.Where.Query()
	data := manyData{
		List:    page.WithQuery(rq.Path("links"), query),
		Start:   rq.With("do", ""),
		OwnOnly: rq.IsAdmin() && selection.Code == "" && !query.Has("owner") && !query.Has("team") && rq.Session.Team == 0,
	}
	if selection.Code != "" {
		data.List = page.WithQuery(rq.Path("link"), page.RefQuery(rq.Ref()))
		data.Start = data.List
		data.Link = rq.ReadableRef(rq.Ref())
	}
	return data
}

// readPager returns the change that the address names, or nil, and describes it in data.
func (rq *request) readPager(data *manyData) (_ pager, err error) {
	do := manyAction(rq.Text("do"))
	switch do {
	case eraseAll:
		data.Do = do
		return func(s batch.Selection) (batch.Progress, error) {
			return rq.App.Batch.Erase(rq.Context(), rq.Actor(), s)
		}, nil
	case disableAll, enableAll:
		data.Set.Disabled = new(do == disableAll)
	case editAll:
		data.Set, err = rq.readChanges()
	default:
		return nil, nil
	}
	data.Do = do
	return func(s batch.Selection) (batch.Progress, error) {
		return rq.App.Batch.EditMany(rq.Context(), rq.Actor(), batch.ManyEdit{Selection: s, Set: data.Set})
	}, err
}

func (rq *request) readChanges() (batch.Changes, error) {
	set := batch.Changes{AddTags: rq.TextList("addTags"), RemoveTags: rq.TextList("removeTags")}
	if from, to := rq.Text("from"), rq.Text("to"); from != "" || to != "" {
		set.ReplacePrefix = &batch.Prefix{From: from, To: to}
	}
	expiry, err := link.ParseExpiry(rq.Text("expiresAt"), rq.Now())
	if err == nil {
		err = links.RefusePastExpiry(expiry, rq.Now())
	}
	switch {
	case err != nil:
		return set, err
	case expiry.IsZero():
		set.ExpiresAt.Set = rq.Checked("noExpiry")
	case rq.Checked("noExpiry"):
		return set, errExpirySetAndRemoved.New().In("noExpiry")
	default:
		set.ExpiresAt = link.Some(expiry)
	}
	return set, nil
}

// takePages adds pages to total until there are no more, or the time is up.
func takePages(page pager, selection batch.Selection, within time.Duration, total *batch.Progress) error {
	for started := time.Now(); ; {
		progress, err := page(selection)
		if err != nil {
			return err
		}
		total.Add(progress)
		if total.Next == "" || time.Since(started) > within {
			return nil
		}
		selection.Cursor = total.Next
	}
}

// countsSoFar returns what the earlier requests of a change did.
func (rq *request) countsSoFar() (counts batch.Progress, err error) {
	for name, count := range countFields(&counts) {
		n, err := rq.Number(name)
		if err != nil {
			return batch.Progress{}, err
		}
		*count = int(n)
	}
	return counts, nil
}

func countFields(counts *batch.Progress) map[string]*int {
	return map[string]*int{"changed": &counts.Changed, "unchanged": &counts.Unchanged, "failed": &counts.Failed}
}

// SelectionFields returns the filters that the first step's form sends on. An admin's has a field for the owner.
func (rq *request) SelectionFields() []page.HiddenField {
	filters := rq.manySelection().Where.Query()
	if rq.IsAdmin() && rq.Session.Team == 0 {
		filters.Del("owner")
	}
	return slices.DeleteFunc(rq.Kept(), func(f page.HiddenField) bool { return !filters.Has(f.Name) })
}

// Erasure is the question before links are erased. The page that counts them asks it too.
func (rq *request) Erasure() page.Question {
	return page.Question{Title: rq.Say(i18n.Message("Erase these links?")), Button: rq.Say(i18n.Message("Erase")), Effects: []string{
		rq.Say(i18n.Message("Their destinations, titles, tags, ids and metadata go for good, also from the audit log and the reports. The codes stay taken, and the clicks stay counted.")),
		rq.Say(i18n.Message("Uploaded files that hold them are removed too, with their results.")),
		rq.Say(i18n.Message("Their orders lose their ids, and stay in the sums.")),
	}}
}

func changeMany(rq *request) error {
	selection := rq.manySelection()
	data := rq.newManyData(selection)
	pager, err := rq.readPager(&data)
	if err != nil {
		return err
	}
	if pager == nil {
		return page.ErrNoPage
	}
	counts, err := rq.countsSoFar()
	if err != nil {
		return err
	}
	selection.Cursor = rq.Text("cursor")
	if data.Do == eraseAll && selection.Cursor == "" {
		if err := rq.Confirm(rq.Erasure()); err != nil {
			return err
		}
	}
	if err := takePages(pager, selection, changingTime, &counts); err != nil {
		return err
	}
	if counts.Next != "" {
		query := rq.URL.Query()
		query.Set("cursor", counts.Next)
		for name, count := range countFields(&counts) {
			query.Set(name, strconv.Itoa(*count))
		}
		return rq.GoTo("links/edit", query)
	}
	did := i18n.Message("Links changed: %s of the %s that matched.")
	if data.Do == eraseAll {
		did = i18n.Message("Links erased: %s of the %s that matched.")
	}
	rq.Tell(did, humanize.Comma(int64(counts.Changed)), humanize.Comma(int64(counts.Matched())))
	if counts.Failed > 0 {
		rq.Warn(rq.Say(i18n.Message("Links that cannot take this change: %s."), humanize.Comma(int64(counts.Failed))))
	}
	return rq.Redirect(data.List)
}
