package batch_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/service/batch"
	"duan/internal/store/audit"
)

var spring = batch.Selection{Where: batch.Where{Campaign: batch.Values{"spring"}}}

// campaign makes the admin a link in the campaign spring for each path.
func (f *fixture) campaign(paths ...string) (views []link.View) {
	f.t.Helper()
	for _, path := range paths {
		request := link.Request{LongURL: "https://example.com/" + path, Campaign: "spring", KeepEarlier: true}
		views = append(views, f.Create(admin, request))
	}
	return views
}

// editAll sends each page twice, as a client does that loses every answer once.
func (f *fixture) editAll(actor accounts.Actor, selection batch.Selection, set batch.Changes) (total batch.Progress) {
	f.t.Helper()
	for more := true; more; more = total.Next != "" {
		page, err := f.Batch.EditMany(f.t.Context(), actor, batch.ManyEdit{Selection: selection, Set: set})
		must(f.t, err)
		again, err := f.Batch.EditMany(f.t.Context(), actor, batch.ManyEdit{Selection: selection, Set: set})
		must(f.t, err)
		if !selection.DryRun && again.Changed > 0 {
			f.t.Fatalf("a repeated page changed %d links", again.Changed)
		}
		total.Add(page)
		selection.Cursor = page.Next
	}
	return total
}

func (f *fixture) wantCounts(got batch.Progress, changed, unchanged, failed int) {
	f.t.Helper()
	if got.Changed != changed || got.Unchanged != unchanged || got.Failed != failed {
		f.t.Fatalf("got %+v, want %d changed, %d unchanged and %d failed", got, changed, unchanged, failed)
	}
}

func (f *fixture) entries() []audit.Entry {
	f.t.Helper()
	page, err := f.Audit.Page(f.t.Context(), "", audit.MaxPage)
	must(f.t, err)
	return page.Entries
}

func disabling() batch.Changes { return batch.Changes{Edit: link.Edit{Disabled: new(true)}} }

func TestARunChangesEachLinkOnceAndIsOneEntryInTheLog(t *testing.T) {
	f := newMutableFixture(t)
	made := f.campaign("1", "2", "3", "4", "5")
	other := f.Create(admin, link.Request{LongURL: "https://example.com/other"})
	for _, v := range append(made, other) {
		_, err := f.Cache.Get(t.Context(), v.Ref())
		must(t, err)
	}
	set := disabling()
	set.Password, set.AddTags = link.Some("open sesame"), []string{"over"}
	paged := spring
	paged.Limit = 3

	paged.DryRun = true
	f.wantCounts(f.editAll(admin, paged, disabling()), 5, 0, 0)
	if f.Current(made[0]).Status != link.StatusActive || len(f.entries()) > 0 {
		t.Fatal("a dry run left a trace")
	}

	// The first run breaks off, and the second starts over.
	paged.DryRun = false
	first, err := f.Batch.EditMany(t.Context(), admin, batch.ManyEdit{Selection: paged, Set: set})
	must(t, err)
	f.wantCounts(first, 3, 0, 0)
	f.wantCounts(f.editAll(admin, paged, set), 2, 3, 0)

	for _, v := range made {
		entry, err := f.Cache.Get(t.Context(), v.Ref())
		must(t, err)
		if !entry.Disabled || entry.Version != 1 || entry.PasswordHash == "" || !slices.Equal(entry.Tags, set.AddTags) {
			t.Errorf("visitors get %+v", entry.Row)
		}
	}
	if f.Cache.Peek(other.Ref()) == nil {
		t.Error("a link that was not changed has left the cache")
	}
	if entries := f.entries(); len(entries) != 1 || entries[0].Target != "5 links" {
		t.Errorf("the audit log has %+v", entries)
	}
	for i, again := range f.campaign("1", "2", "3", "4", "5") {
		if again.Code != made[i].Code {
			t.Errorf("the sheet's row %d got %s, and had %s", i, again.Code, made[i].Code)
		}
	}
}

func TestAPrefixIsReplacedOnceHoweverItOverlaps(t *testing.T) {
	for _, c := range []struct {
		from, to string
		paths    map[string]string
	}{
		{"old/", "new/", map[string]string{"old/1": "new/1", "old/old/2": "new/old/2", "other": "other"}},
		{"a/", "a/v2/", map[string]string{"a/1": "a/v2/1", "a/v2/2": "a/v2/2"}},
		{"a/", "", map[string]string{"a/1": "1", "a/a/a/2": "a/a/2"}},
		{"", "冬/", map[string]string{"1": "%E5%86%AC/1"}},
	} {
		f := newMutableFixture(t)
		paths := slices.Sorted(maps.Keys(c.paths))
		made := f.campaign(paths...)
		const site = "https://example.com/"
		f.editAll(admin, spring, batch.Changes{ReplacePrefix: &batch.Prefix{From: site + c.from, To: site + c.to}})
		for i, v := range made {
			want := site + c.paths[paths[i]]
			listed, err := f.Query.List(t.Context(), admin, link.Filter{LongURL: want}, "", 10)
			must(t, err)
			if len(listed.Links) != 1 || listed.Links[0].Code != v.Code {
				t.Errorf("%q to %q: %s leads to %s, want %s", c.from, c.to, v.LongURL, f.Current(v).LongURL, want)
			}
		}
	}
}

func TestARunCoversOnlyTheCallersLinksUnlessItNamesAnOwner(t *testing.T) {
	f := newMutableFixture(t)
	user, err := f.Accounts.AddUser(t.Context(), admin, accounts.NewUser{Name: "mei", Role: accounts.Admin})
	must(t, err)
	mei := accounts.Actor{ID: user.ID, Role: accounts.Admin, Scope: accounts.Full}
	hers := f.Create(mei, link.Request{LongURL: "https://example.com/mei", Campaign: "spring"})
	f.campaign("1", "2")
	f.wantCounts(f.editAll(admin, spring, disabling()), 2, 0, 0)
	if f.Current(hers).Status != link.StatusActive {
		t.Fatal("another owner's link was disabled")
	}
	f.wantCounts(f.editAll(admin, batch.Selection{Where: batch.Where{Owner: batch.Values{"mei"}}}, disabling()), 1, 0, 0)

	mei.Role = accounts.Member
	_, err = f.Batch.EditMany(t.Context(), mei, batch.ManyEdit{Selection: batch.Selection{Where: batch.Where{Owner: batch.Values{"admin"}}}, Set: disabling()})
	if !fault.Is(err, fault.Forbidden) {
		t.Errorf("a member who names another owner gets %v", err)
	}
}

func TestALinkThatCannotTakeAChangeFailsAlone(t *testing.T) {
	f := newMutableFixture(t)
	made := f.campaign("1", "2")
	var full []string
	for i := range link.MaxTags {
		full = append(full, fmt.Sprint("tag ", i))
	}
	_, err := f.Links.Edit(t.Context(), admin, made[0].Ref(), link.Edit{Tags: link.Some(full)})
	must(t, err)
	got := f.editAll(admin, spring, batch.Changes{AddTags: []string{"one more"}})
	f.wantCounts(got, 1, 0, 1)
	if failure := got.Failures[0]; failure.ShortURL != made[0].ShortURL || failure.Err.Cause() != "too-many-tags" {
		t.Errorf("the failure is %+v", failure)
	}
	f.wantCounts(f.editAll(admin, spring, batch.Changes{AddTags: []string{"one more"}, RemoveTags: full[:1]}), 1, 1, 0)
}

func TestAPageOfSeveralPartsMissesNoLink(t *testing.T) {
	f := newMutableFixture(t)
	const count = 3 * batch.PartBytes / 30_000
	requests := make([]link.Request, count)
	for i := range requests {
		requests[i] = link.Request{LongURL: fmt.Sprintf("https://example.com/%030000d", i), Campaign: "spring"}
	}
	_, err := f.Links.Create(t.Context(), admin, requests)
	must(t, err)
	var total batch.Progress
	for selection, more := spring, true; more; more = total.Next != "" {
		selection.Cursor = total.Next
		page, err := f.Batch.EditMany(t.Context(), admin, batch.ManyEdit{Selection: selection, Set: disabling()})
		must(t, err)
		total.Add(page)
	}
	f.wantCounts(total, count, 0, 0)
}

func TestARunKeepsAnEditThatCameInBetween(t *testing.T) {
	f := newMutableFixture(t)
	made := f.campaign("1", "2")
	f.spy.beforeUpdate = func() {
		_, err := f.Links.Edit(t.Context(), admin, made[0].Ref(), link.Edit{Title: link.Some("meanwhile")})
		must(t, err)
	}
	f.wantCounts(f.editAll(admin, spring, disabling()), 2, 0, 0)
	if now := f.Current(made[0]); now.Title != "meanwhile" || now.Status != link.StatusDisabled {
		t.Errorf("the link is %+v", now)
	}
}

func TestARequestThatCouldChangeTooMuchIsRefused(t *testing.T) {
	f := newFixture(t)
	made := f.campaign("1", "2")
	dry := spring
	dry.DryRun, dry.Limit = true, 1
	page, err := f.Batch.EditMany(t.Context(), admin, batch.ManyEdit{Selection: dry, Set: disabling()})
	must(t, err)
	const set, where = `"set":{"disabled":true}`, `"where":{"campaign":"spring"},`
	const fixed = `"where":{"channel":"poster"},`
	f.Create(admin, link.Request{LongURL: "https://example.com/", Channel: "poster"})
	for body, want := range map[string]fault.Name{
		set:                                                     "no-filter",
		`"where":{},` + set:                                     "no-filter",
		`"where":{"campaign":" "},` + set:                       "blank-filter",
		`"where":{"q":"1","tag":null},` + set:                   "blank-filter",
		`"where":{"q":"1","tag":[]},` + set:                     "blank-filter",
		`"where":{"tag":["a",""]},` + set:                       "blank-filter",
		`"where":{"status":"on"},` + set:                        "no-such-status",
		where + `"code":"x",` + set:                             "code-or-filter",
		where + `"set":{"addTags":[" "]}`:                       "nothing-to-set",
		where + `"set":{"redirect":200}`:                        "bad-redirect",
		fixed + `"set":{"longURL":"a.com/x"}`:                   "destination-fixed",
		where + `"set":{"tags":[],"addTags":["a"]}`:             "set-twice",
		fixed + `"set":{"replacePrefix":{"from":"a","to":"b"}}`: "destination-fixed",
		where + `"cursor":"` + page.Next + `",` + set:           fault.Explain(fault.BadCursor()).Cause(),
	} {
		var request batch.ManyEdit
		must(t, json.Unmarshal([]byte("{"+body+"}"), &request))
		if _, err := f.Batch.EditMany(t.Context(), admin, request); err == nil || fault.Explain(err).Cause() != want {
			t.Errorf("{%s} gives %v, want %s", body, err, want)
		}
	}
	if f.Current(made[1]).Status != link.StatusActive {
		t.Error("a refused request changed a link")
	}
}

func TestAScheduledLinkIsNotAmongTheDisabled(t *testing.T) {
	f := newMutableFixture(t)
	request := link.Request{LongURL: "https://example.com/soon"}
	request.StartsAt = f.Now().Add(time.Hour)
	made := f.Create(admin, request)
	for status, want := range map[string]int{"scheduled": 1, "disabled": 0, "active": 0} {
		erasing, err := f.Batch.Erase(t.Context(), admin, batch.Selection{Where: batch.Where{Status: batch.Values{status}}, DryRun: true})
		must(t, err)
		f.wantCounts(erasing, want, 0, 0)
	}
	if again := f.Create(admin, request); again.Code != made.Code || again.Status != link.StatusScheduled {
		t.Errorf("the same request gets %+v", again)
	}
}

func TestAPrefixKeepsToTheEndOfAHost(t *testing.T) {
	for _, c := range []struct{ from, to, before, after string }{
		{"https://shop.example", "https://new.example", "https://shop.example.cn/a", "https://shop.example.cn/a"},
		{"https://shop.example", "https://new.example", "https://shop.example:8443/a", "https://shop.example:8443/a"},
		{"https://shop.example:80", "https://new.example", "https://shop.example:8080", "https://shop.example:8080"},
		{"https://shop.example", "https://new.example", "https://shop.example?a", "https://new.example?a"},
		{"https://shop.example", "https://shop.example.cn", "https://shop.example/a", "https://shop.example.cn/a"},
		{"https://shop.example/", "https://new.example", "https://shop.example/a", "https://new.example/a"},
	} {
		f := newMutableFixture(t)
		made := f.Create(admin, link.Request{LongURL: c.before, Campaign: "spring"})
		f.editAll(admin, spring, batch.Changes{ReplacePrefix: &batch.Prefix{From: c.from, To: c.to}})
		if got := f.Current(made).LongURL; got != c.after {
			t.Errorf("%+v gives %s", c, got)
		}
	}
}
