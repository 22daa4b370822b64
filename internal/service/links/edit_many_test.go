package links

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/node/codes"
	"duan/internal/service/accounts"
	"duan/internal/store"
	"duan/internal/store/audit"
)

var spring = Selection{Where: Where{Campaign: Values{"spring"}}}

func newMutableFixture(t *testing.T) *fixture {
	f := newFixture(t, ReuseAlways, codes.KindCounter)
	f.rules.Mutable = true
	return f
}

func (f *fixture) create(actor accounts.Actor, request link.Request) link.View {
	f.t.Helper()
	result, err := f.CreateOne(f.t.Context(), actor, request)
	must(f.t, err)
	return result.Link
}

// campaign makes the admin a link in the campaign spring for each path.
func (f *fixture) campaign(paths ...string) (views []link.View) {
	f.t.Helper()
	for _, path := range paths {
		request := link.Request{LongURL: "https://example.com/" + path, Campaign: "spring", KeepEarlier: true}
		views = append(views, f.create(admin, request))
	}
	return views
}

func (f *fixture) current(v link.View) link.View {
	f.t.Helper()
	now, err := f.Get(f.t.Context(), admin, v.Ref())
	must(f.t, err)
	return now
}

// editAll sends each page twice, as a client does that loses every answer once.
func (f *fixture) editAll(actor accounts.Actor, selection Selection, set Changes) (total Progress) {
	f.t.Helper()
	for more := true; more; more = total.Next != "" {
		page, err := f.EditMany(f.t.Context(), actor, ManyEdit{selection, set})
		must(f.t, err)
		again, err := f.EditMany(f.t.Context(), actor, ManyEdit{selection, set})
		must(f.t, err)
		if !selection.DryRun && again.Changed > 0 {
			f.t.Fatalf("a repeated page changed %d links", again.Changed)
		}
		total.Add(page)
		selection.Cursor = page.Next
	}
	return total
}

func (f *fixture) wantCounts(got Progress, changed, unchanged, failed int) {
	f.t.Helper()
	if got.Changed != changed || got.Unchanged != unchanged || got.Failed != failed {
		f.t.Fatalf("got %+v, want %d changed, %d unchanged and %d failed", got, changed, unchanged, failed)
	}
}

func (f *fixture) entries() []audit.Entry {
	f.t.Helper()
	page, err := f.audit.Page(f.t.Context(), "", audit.MaxPage)
	must(f.t, err)
	return page.Entries
}

func disabling() Changes { return Changes{Edit: link.Edit{Disabled: new(true)}} }

func TestARunChangesEachLinkOnceAndIsOneEntryInTheLog(t *testing.T) {
	f := newMutableFixture(t)
	made := f.campaign("1", "2", "3", "4", "5")
	other := f.shorten("https://example.com/other").Link
	for _, v := range append(made, other) {
		_, err := f.cache.Get(t.Context(), v.Ref())
		must(t, err)
	}
	set := disabling()
	set.Password, set.AddTags = link.Some("open sesame"), []string{"over"}
	paged := spring
	paged.Limit = 3

	paged.DryRun = true
	f.wantCounts(f.editAll(admin, paged, disabling()), 5, 0, 0)
	if f.current(made[0]).Status != link.StatusActive || len(f.entries()) > 0 {
		t.Fatal("a dry run left a trace")
	}

	// The first run breaks off, and the second starts over.
	paged.DryRun = false
	first, err := f.EditMany(t.Context(), admin, ManyEdit{paged, set})
	must(t, err)
	f.wantCounts(first, 3, 0, 0)
	f.wantCounts(f.editAll(admin, paged, set), 2, 3, 0)

	for _, v := range made {
		entry, err := f.cache.Get(t.Context(), v.Ref())
		must(t, err)
		if !entry.Disabled || entry.Version != 1 || entry.PasswordHash == "" || !slices.Equal(entry.Tags, set.AddTags) {
			t.Errorf("visitors get %+v", entry.Row)
		}
	}
	if f.cache.Peek(other.Ref()) == nil {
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
		f.editAll(admin, spring, Changes{ReplacePrefix: &Prefix{From: site + c.from, To: site + c.to}})
		for i, v := range made {
			want := site + c.paths[paths[i]]
			listed, err := f.List(t.Context(), admin, link.Filter{LongURL: want}, "", 10)
			must(t, err)
			if len(listed.Links) != 1 || listed.Links[0].Code != v.Code {
				t.Errorf("%q to %q: %s leads to %s, want %s", c.from, c.to, v.LongURL, f.current(v).LongURL, want)
			}
		}
	}
}

func TestARunCoversOnlyTheCallersLinksUnlessItNamesAnOwner(t *testing.T) {
	f := newMutableFixture(t)
	user, err := f.accounts.AddUser(t.Context(), admin, accounts.NewUser{Name: "mei", Role: accounts.Admin})
	must(t, err)
	mei := accounts.Actor{ID: user.ID, Role: accounts.Admin, Scope: accounts.Full}
	hers := f.create(mei, link.Request{LongURL: "https://example.com/mei", Campaign: "spring"})
	f.campaign("1", "2")
	f.wantCounts(f.editAll(admin, spring, disabling()), 2, 0, 0)
	if f.current(hers).Status != link.StatusActive {
		t.Fatal("another owner's link was disabled")
	}
	f.wantCounts(f.editAll(admin, Selection{Where: Where{Owner: Values{"mei"}}}, disabling()), 1, 0, 0)

	mei.Role = accounts.Member
	_, err = f.EditMany(t.Context(), mei, ManyEdit{Selection{Where: Where{Owner: Values{"admin"}}}, disabling()})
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
	_, err := f.Edit(t.Context(), admin, made[0].Ref(), link.Edit{Tags: link.Some(full)})
	must(t, err)
	got := f.editAll(admin, spring, Changes{AddTags: []string{"one more"}})
	f.wantCounts(got, 1, 0, 1)
	if failure := got.Failures[0]; failure.ShortURL != made[0].ShortURL || failure.Err.Cause() != "too-many-tags" {
		t.Errorf("the failure is %+v", failure)
	}
	f.wantCounts(f.editAll(admin, spring, Changes{AddTags: []string{"one more"}, RemoveTags: full[:1]}), 1, 1, 0)
}

func TestAPageOfSeveralPartsMissesNoLink(t *testing.T) {
	f := newMutableFixture(t)
	const count = 3 * partBytes / 30_000
	requests := make([]link.Request, count)
	for i := range requests {
		requests[i] = link.Request{LongURL: fmt.Sprintf("https://example.com/%030000d", i), Campaign: "spring"}
	}
	_, err := f.Create(t.Context(), admin, requests)
	must(t, err)
	var total Progress
	for selection, more := spring, true; more; more = total.Next != "" {
		selection.Cursor = total.Next
		page, err := f.EditMany(t.Context(), admin, ManyEdit{selection, disabling()})
		must(t, err)
		total.Add(page)
	}
	f.wantCounts(total, count, 0, 0)
}

// interrupted runs something just before the first batch is stored.
type interrupted struct {
	store.Store
	before func()
}

func (s *interrupted) UpdateMany(ctx context.Context, revisions []store.Revision) ([]bool, error) {
	if before := s.before; before != nil {
		s.before = nil
		before()
	}
	return s.Store.UpdateMany(ctx, revisions)
}

func TestARunKeepsAnEditThatCameInBetween(t *testing.T) {
	f := newMutableFixture(t)
	made := f.campaign("1", "2")
	f.announced = &interrupted{f.store, func() {
		_, err := f.Edit(t.Context(), admin, made[0].Ref(), link.Edit{Title: link.Some("meanwhile")})
		must(t, err)
	}}
	f.wantCounts(f.editAll(admin, spring, disabling()), 2, 0, 0)
	if now := f.current(made[0]); now.Title != "meanwhile" || now.Status != link.StatusDisabled {
		t.Errorf("the link is %+v", now)
	}
}

func TestARequestThatCouldChangeTooMuchIsRefused(t *testing.T) {
	f := newFixture(t, ReuseAlways, codes.KindCounter)
	made := f.campaign("1", "2")
	dry := spring
	dry.DryRun, dry.Limit = true, 1
	page, err := f.EditMany(t.Context(), admin, ManyEdit{dry, disabling()})
	must(t, err)
	const set, where = `"set":{"disabled":true}`, `"where":{"campaign":"spring"},`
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
		where + `"set":{"longURL":"a.com/x"}`:                   "destination-fixed",
		where + `"set":{"tags":[],"addTags":["a"]}`:             "set-twice",
		where + `"set":{"replacePrefix":{"from":"a","to":"b"}}`: "destination-fixed",
		where + `"cursor":"` + page.Next + `",` + set:           fault.Explain(fault.BadCursor()).Cause(),
	} {
		var request ManyEdit
		must(t, json.Unmarshal([]byte("{"+body+"}"), &request))
		if _, err := f.EditMany(t.Context(), admin, request); err == nil || fault.Explain(err).Cause() != want {
			t.Errorf("{%s} gives %v, want %s", body, err, want)
		}
	}
	if f.current(made[1]).Status != link.StatusActive {
		t.Error("a refused request changed a link")
	}
}

func TestWhereHasEveryFilterOfAList(t *testing.T) {
	for field := range reflect.TypeFor[link.Filter]().Fields() {
		name := field.Tag.Get("query")
		if name == "" {
			continue
		}
		var where Where
		must(t, json.Unmarshal([]byte(`{"`+name+`":"x"}`), &where))
		if where.Query().Encode() != name+"=x" || !strings.Contains(where.describe(), name) {
			t.Errorf("Where lacks the filter %s", name)
		}
	}
}

func TestAScheduledLinkIsNotAmongTheDisabled(t *testing.T) {
	f := newMutableFixture(t)
	request := link.Request{LongURL: "https://example.com/soon"}
	request.StartsAt = f.now().Add(time.Hour)
	made := f.create(admin, request)
	for status, want := range map[string]int{"scheduled": 1, "disabled": 0, "active": 0} {
		erasing, err := f.Erase(t.Context(), admin, Selection{Where: Where{Status: Values{status}}, DryRun: true})
		must(t, err)
		f.wantCounts(erasing, want, 0, 0)
	}
	if again := f.create(admin, request); again.Code != made.Code || again.Status != link.StatusScheduled {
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
		made := f.create(admin, link.Request{LongURL: c.before, Campaign: "spring"})
		f.editAll(admin, spring, Changes{ReplacePrefix: &Prefix{From: c.from, To: c.to}})
		if got := f.current(made).LongURL; got != c.after {
			t.Errorf("%+v gives %s", c, got)
		}
	}
}
