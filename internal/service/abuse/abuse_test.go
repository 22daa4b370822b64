package abuse_test

import (
	"testing"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/service/abuse"
	"duan/internal/service/links/linkstest"
)

var (
	admin = linkstest.Admin
	must  = linkstest.Must
)

func start(t *testing.T) (*abuse.Service, *abuse.Reports, *linkstest.World) {
	w := linkstest.New(t, linkstest.OpenStore(t))
	reports := abuse.NewReports(w.Store, w.Site, w.Now)
	return abuse.New(abuse.Config{
		Store: w.Store, Keys: w.Links.Keys, Feed: w.Feed, Site: w.Site, Schemes: w.Schemes,
		Accounts: w.Accounts, Banned: w.Bans, Audit: w.Audit, Reports: reports, Now: w.Now,
	}), reports, w
}

func TestEachKindOfBanStopsItsLinksUntilItIsLifted(t *testing.T) {
	s, _, w := start(t)
	bad := w.Create(w.AddUser("mei"), link.Request{LongURL: "https://www.bad.example/phish/1"})
	good := w.Create(admin, link.Request{LongURL: "https://notbad.example/phish/1"})
	for _, request := range []abuse.NewBan{
		{Host: "bad.example"}, {URL: "https://www.bad.example/phish/"}, {Code: bad.Code}, {User: "mei"},
	} {
		ban, err := s.AddBan(t.Context(), admin, request)
		must(t, err)
		if w.Current(bad).Status != link.StatusBanned || w.Current(good).Status != link.StatusActive {
			t.Errorf("%+v leaves the links %s and %s", request, w.Current(bad).Status, w.Current(good).Status)
		}
		must(t, s.RemoveBan(t.Context(), admin, ban.ID))
		if status := w.Current(bad).Status; status != link.StatusActive {
			t.Errorf("once %+v is lifted, the link is %s", request, status)
		}
	}
}

func TestALinkCannotBeMovedToABannedDestination(t *testing.T) {
	s, _, w := start(t)
	made := w.Create(admin, link.Request{LongURL: "https://example.com/", Editable: true})
	_, err := s.AddBan(t.Context(), admin, abuse.NewBan{Host: "bad.example"})
	must(t, err)
	_, err = w.Links.Edit(t.Context(), admin, made.Ref(), link.Edit{LongURL: new("https://bad.example/")})
	if !fault.Is(err, fault.Banned) {
		t.Errorf("the edit gave %v", err)
	}
}

func TestBanningTwiceShowsTheBanInForce(t *testing.T) {
	s, _, w := start(t)
	first, err := s.AddBan(t.Context(), admin, abuse.NewBan{Host: "bad.example", Note: "first"})
	must(t, err)
	w.Pass(time.Hour)
	second, err := s.AddBan(t.Context(), admin, abuse.NewBan{Host: "BAD.example", Note: "second"})
	must(t, err)
	if second != first {
		t.Errorf("got %+v, want %+v", second, first)
	}
}

func TestOnlyAnAdminBans(t *testing.T) {
	s, _, w := start(t)
	_, err := s.AddBan(t.Context(), w.AddUser("mei"), abuse.NewBan{Host: "bad.example"})
	if !fault.Is(err, fault.Forbidden) {
		t.Errorf("a member got %v", err)
	}
}

func TestAReportIsListedUnlessABanCoversIt(t *testing.T) {
	s, reports, w := start(t)
	made := w.Create(admin, link.Request{LongURL: "https://bad.example/"})
	row, err := w.Links.Find(t.Context(), admin, made.Ref())
	must(t, err)
	must(t, reports.Add(t.Context(), &row.Link, "phishing"))
	wantListed := func(want int) {
		t.Helper()
		page, err := s.ListReports(t.Context(), admin, "", 10)
		if err != nil || len(page.Reports) != want {
			t.Fatalf("got %+v and %v, want %d reports", page, err, want)
		}
	}
	wantListed(1)
	ban, err := s.AddBan(t.Context(), admin, abuse.NewBan{Host: "bad.example"})
	must(t, err)
	wantListed(0)
	must(t, s.RemoveBan(t.Context(), admin, ban.ID))
	wantListed(1)
}
