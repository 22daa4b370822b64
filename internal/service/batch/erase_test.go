package batch_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/node/banlist"
	"duan/internal/service/batch"
	"duan/internal/service/labels"
	"duan/internal/store"
	"duan/internal/store/audit"
)

func TestAnErasureThatBreaksOffLeavesNoTraceOnceRepeated(t *testing.T) {
	f := newMutableFixture(t)
	request := link.Request{LongURL: "https://example.com/first-secret", Campaign: "spring"}
	request.ExternalID, request.Tags = "c-1", []string{"secret tag"}
	made := f.Create(admin, request)
	customer := batch.Selection{Where: batch.Where{ExternalID: batch.Values{"c-1"}}}
	f.editAll(admin, customer, batch.Changes{Edit: link.Edit{LongURL: new("https://example.com/second-secret")}})
	f.Pass(time.Second)
	_, err := f.Links.Edit(t.Context(), admin, made.Ref(), link.Edit{LongURL: new("https://example.com/third-secret")})
	must(t, err)
	f.Audit.Note(t.Context(), audit.Entry{Action: "link.destination", Target: "https://old.example/go/" + made.Code, Detail: "secret"})
	f.Audit.Note(t.Context(), audit.Entry{Action: "link.destination", Target: "https://go.example/other", Detail: "kept"})

	// The link is erased by the time of the second call, and then no longer has its id.
	f.Pass(time.Second)
	calls := 0
	f.Eraser = func(context.Context, []*store.Row) error {
		calls++
		if calls == 2 {
			return errLostAnswer
		}
		return nil
	}
	if _, err := f.Batch.Erase(t.Context(), admin, customer); !errors.Is(err, errLostAnswer) {
		t.Fatalf("the first try gives %v", err)
	}
	_, err = f.Batch.Erase(t.Context(), admin, customer)
	must(t, err)

	records, err := f.Store.ListRecords(t.Context(), store.RecordQuery{Kind: store.KindLabel, Limit: 10})
	must(t, err)
	left := fmt.Sprintf("%+v %+v %d labels", f.entries(), f.Current(made), len(records))
	if strings.Contains(left, "secret") || !strings.Contains(left, "kept") || len(records) > 0 {
		t.Errorf("what is left: %s", left)
	}
	if f.entries()[0].Action != "links.erase" || f.Current(made).Campaign != "spring" {
		t.Errorf("what is left: %s", left)
	}

	request.LongURL = "https://example.com/next"
	f.Create(admin, request)
	page, err := labels.NewService(f.Store, f.Accounts).List(t.Context(), admin, labels.Query{Kind: labels.Tag, Limit: 10})
	must(t, err)
	if len(page.Labels) != 1 {
		t.Errorf("once the tag is used again, the tags are %v", page.Labels)
	}
}

func TestExpiredLinksAreErasedOnceNobodyNeedsThem(t *testing.T) {
	f := newMutableFixture(t)
	const day = 24 * time.Hour
	made := make(map[string]*link.View)
	for _, name := range []string{"expired", "edited", "reported", "banned", "lasting"} {
		request := link.Request{LongURL: "https://" + name + ".example/"}
		if name != "lasting" {
			request.ExpiresAt = f.Now().Add(day)
		}
		made[name] = new(f.Create(admin, request))
	}
	ban, err := store.Encode(store.KindBan, string(banlist.CodeTarget(made["banned"].Ref())), struct{}{})
	must(t, err)
	must(t, f.Store.AddRecords(t.Context(), []store.Record{ban}))
	must(t, f.Bans.Refresh(t.Context(), nil))
	retention := batch.Retention{After: 10 * day, Reported: func(context.Context) (map[link.Ref]bool, error) {
		return map[link.Ref]bool{made["reported"].Ref(): true}, nil
	}}
	wantErased := func(after time.Duration, want ...string) {
		t.Helper()
		f.Pass(after)
		must(t, f.Batch.EraseExpired(t.Context(), retention))
		for name, v := range made {
			if erased := f.Current(*v).LongURL == ""; erased != slices.Contains(want, name) {
				t.Fatalf("on %s, the %s link is erased: %t", f.Now(), name, erased)
			}
		}
	}
	wantErased(5 * day)
	_, err = f.Links.Edit(t.Context(), admin, made["edited"].Ref(), link.Edit{Title: link.Some("still wanted")})
	must(t, err)
	wantErased(5 * day)
	wantErased(2*day, "expired")
	wantErased(4*day, "expired", "edited")
}

func TestADestinationThatOnlyARunNamedIsErasedFromTheLog(t *testing.T) {
	f := newMutableFixture(t)
	made := f.campaign("first")[0]
	for _, path := range []string{"secret-second", "secret-third"} {
		f.Pass(time.Second)
		f.editAll(admin, spring, batch.Changes{Edit: link.Edit{LongURL: new("https://example.com/" + path)}})
	}
	_, err := f.Batch.Erase(t.Context(), admin, batch.Selection{Code: made.Code})
	must(t, err)
	log := fmt.Sprintf("%+v", f.entries())
	if strings.Contains(log, "secret") || !strings.Contains(log, "https://example.com/(erased)") {
		t.Errorf("the audit log has %s", log)
	}
}

func TestAnErasureSaysWhoseLinksItWouldMiss(t *testing.T) {
	f := newMutableFixture(t)
	f.AddTeam("shop")
	mei := f.AddUser("mei", "shop")
	request := link.Request{LongURL: "https://example.com/phone"}
	request.ExternalID = "C5"
	own := f.Create(admin, request)
	f.Create(mei, request)
	request.Team = "shop"
	f.Create(mei, request)
	erase := func(owner ...string) (batch.Progress, error) {
		return f.Batch.Erase(t.Context(), f.AdminOfTeams(), batch.Selection{Where: batch.Where{ExternalID: batch.Values{"C5"}, Owner: owner}})
	}

	_, err := erase()
	if !batch.IsOtherOwnersMatch(err) || !strings.Contains(err.Error(), "mei, shop") || f.Current(own).LongURL == "" {
		t.Fatalf("with no owner: %v, and the admin's link is %+v", err, f.Current(own))
	}
	progress, err := erase("mei")
	must(t, err)
	if progress.Changed != 1 || !slices.Equal(progress.OtherOwners, []string{"admin", "shop"}) {
		t.Errorf("for mei: %+v", progress)
	}
	progress, err = erase(link.AllOwners)
	must(t, err)
	f.wantCounts(progress, 2, 0, 0)

	everything := batch.Selection{Where: batch.Where{Owner: batch.Values{link.AllOwners}}}
	if _, err := f.Batch.Erase(t.Context(), f.AdminOfTeams(), everything); err == nil || fault.Explain(err).Cause() != "no-filter" {
		t.Errorf("all owners and no filter gives %v", err)
	}
	if _, err := f.Query.List(t.Context(), mei, link.Filter{Whose: link.Whose{Owner: link.AllOwners}}, "", 10); err == nil {
		t.Error("a member listed everyone's links")
	}
}

func TestErasingALinkLooksOnlyAtTagsThatLinksHaveLost(t *testing.T) {
	f := newMutableFixture(t)
	requests := make([]link.Request, 500)
	for i := range requests {
		requests[i].LongURL, requests[i].Tags = "https://example.com/", []string{fmt.Sprint("tag ", i)}
	}
	_, err := f.Links.Create(t.Context(), admin, requests)
	must(t, err)
	// Mei loses the tag while the admin still has it.
	request := link.Request{LongURL: "https://example.com/"}
	request.Tags = []string{"secret"}
	mei := f.AddUser("mei")
	hers, his := f.Create(mei, request), f.Create(admin, request)
	_, err = f.Links.Edit(t.Context(), mei, hers.Ref(), link.Edit{Tags: link.Some([]string{"secret too"})})
	must(t, err)

	before := f.spy.lists.Load()
	for _, v := range []link.View{hers, his} {
		_, err := f.Batch.Erase(t.Context(), admin, batch.Selection{Code: v.Code})
		must(t, err)
	}
	if lists := f.spy.lists.Load() - before; lists > 10 {
		t.Errorf("two erasures read %d lists of links", lists)
	}
	records, err := f.Store.ListRecords(t.Context(), store.RecordQuery{Kind: store.KindLabel, Limit: 2000})
	must(t, err)
	if len(records) != 2*len(requests) {
		t.Errorf("%d records of labels are left, want %d", len(records), 2*len(requests))
	}
}
