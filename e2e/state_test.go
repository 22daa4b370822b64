package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

func TestPagesShowWhatLimitsALinkAndWhereItGoes(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.mustCall(http.MethodPost, "/links", `{"alias":"春季","longURL":"https://例子.中国/北京","password":"open sesame","expiresAt":"2999-01-31T18:00:00Z"}`)
	s.mustCall(http.MethodPost, "/import", `{"links":[{"code":"old","longURL":"https://аpple.com/","clicks":1234,"maxVisits":5,"usedVisits":2}]}`)
	b := signedInTab(t, s)
	b.open("/-/links")
	wantText(t, "the list", b.text("#rows"),
		"/春季", "例子.中国/北京", "Password", "Until 2999-01-31 18:00", "xn--pple-43d.com", "Visits left: 3 of 5", "1,234")
	b.open("/-/link?code=old&period=all")
	b.await("#clicks", "1,234")
	b.open("/-/link?code=old&period=7d")
	wantText(t, "a week's page", b.text("main"), "No clicks in this period", "count only under All time: 1,234")
}

func TestAnyRangeOfDatesIsShownAndKept(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	made := s.create(aliased("a"))
	must(t, s.main.follows(made))
	s.awaitTotal(made.Code, total{Clicks: 1})
	day := func(offset int) string { return time.Now().UTC().AddDate(0, 0, offset).Format(time.DateOnly) }
	b := signedInTab(t, s)
	choose := func(from, to string, status int) {
		b.click("#dates summary")
		b.eval(`document.querySelector("[name=from]").value = "` + from + `"`)
		b.eval(`document.querySelector("[name=to]").value = "` + to + `"`)
		b.load(chromedp.Click(chromedp.CSS("#dates button")), status)
	}

	b.open("/-/link?code=a")
	from := day(-9)
	choose(from, day(-2), http.StatusOK)
	b.await("#clicks", "0")
	choose(from, day(1), http.StatusOK)
	b.await("#clicks", "1")
	b.followInMenu(`a[href*="overview"]`)
	b.wantValue(`document.querySelector("#dates [name=from]").value`, from)
	b.wantValue(`document.querySelectorAll("#series tbody tr").length`, "11")

	b.open("/-/link?code=a")
	choose(day(0), from, http.StatusUnprocessableEntity)
	b.await("#dates .error", "The first day must not come after the last")
	b.wantValue(`document.querySelector("[name=to]").value`, from)
}

func TestTheTagsAndChannelsThatExistAreOffered(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	made := s.create(newLink{LongURL: example(1), Channel: "sms", Tags: []string{"Promo", "spring"}})
	b := signedInTab(t, s)
	for _, page := range []string{"overview", "links"} {
		b.open("/-/" + page + "?tag=promo")
		b.await(".offers", "No link has the tag “promo”. These exist: Promo")
	}
	b.follow(".offers a")
	b.await("#rows", made.Code)

	b.open("/-/")
	b.click("summary")
	b.do(chromedp.SendKeys(chromedp.CSS("[name=tags]"), "a, PR"))
	eventually(t, func() error {
		const offers = `[...document.querySelector("[name=tags]").list?.options ?? []].map((o) => o.value).join("|")`
		if got := b.eval(offers); got != "a, Promo" {
			return fmt.Errorf("the offers are %q", got)
		}
		return nil
	})
}

func TestChineseAddressesAreReadableOnEveryPage(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--mutable-links")
	s.createJSON(`{"alias":"春季","longURL":"https://例子.中国/北京"}`)
	code := escape("春季")
	wantText(t, "the preview", s.main.get(code+"+", http.StatusOK).body, "<strong>例子.中国<", "https://例子.中国/北京")
	admin := s.signIn("admin")
	wantText(t, "Edit", admin.get("link?tab=edit&code="+code, http.StatusOK).body,
		`value="https://例子.中国/北京"`, `/春季" aria-live`)
	s.addBan(ban{Host: "例子.中国"})
	s.addBan(ban{URL: "https://example.com/例子"})
	for _, path := range []string{"admin/bans", "admin/bans?q=" + escape("例子")} {
		wantText(t, path, admin.get(path, http.StatusOK).body, ">例子.中国<", "example.com/例子")
	}
	s.mustCall(http.MethodPost, "/domains", `{"host":"短链.中国"}`)
	wantText(t, "the domains", admin.get("admin/domains", http.StatusOK).body, ">短链.中国<")
}

func TestABannedLinkShowsThatItIsDisabledToo(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.addUser("mei", "member").create(aliased("both"))
	s.edit("both", change{Disabled: new(true)})
	s.addBan(ban{Code: "both"})
	admin := s.signIn("admin")
	for _, page := range []string{"links", "link?code=both"} {
		wantText(t, page, admin.get(page, http.StatusOK).body, ">Banned</span>", ">Disabled</span>", ">mei<")
	}
}

func TestAViewerIsOfferedNoChange(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--mutable-links")
	team := s.addStaff()
	made := team.mei.create(newLink{LongURL: example(1), Campaign: "spring", Team: "sales"})
	job := someJob(place{server: s, teamID: team.teamID}, "")
	vi := s.signIn("vi").in(team.teamID)
	link := "link?code=" + made.Code
	for _, page := range []string{"", "links", "files", "files/" + job, "campaigns/spring", link, link + "&tab=edit", link + "&tab=share"} {
		wantNoText(t, page, vi.get(page, http.StatusOK).body, `name="bulk"`, `name="orders"`, ">Save<",
			`value="remove"`, `value="run"`, `value="disable"`, `value="delete"`, `"do" value="share"`)
	}
}
