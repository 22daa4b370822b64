package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
)

func TestQuestionsAndNoticesNameWhatTheyActOn(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--allow-anonymous")
	mei := s.addUser("mei", "member")
	s.main.want(s.main.form("", "longURL", "https://nobodys.example/"), http.StatusOK)
	for _, l := range []link{
		s.list("")[0], s.create(aliased("own")), mei.create(aliased("first")), mei.create(aliased("second")),
	} {
		s.main.want(s.main.form(l.Code+"+", "reason", "fraud"), http.StatusOK)
	}
	b := signedInTab(t, s)
	const owners = "td:nth-child(2)"

	b.open("/-/admin/reports")
	b.wantValue(textScript(owners), "mei\nmei\nadmin\nanonymous")
	for user, want := range map[string]string{"admin": "admin (yourself)", "anonymous": "Every anonymous link"} {
		b.followInMenu("[value='user " + user + "']")
		wantText(t, "the question", b.text(".question"), want)
		b.follow(".question a")
	}
	b.followInMenu("[value='user mei']")
	wantText(t, "the question", b.agree(), "Ban mei?", "also in teams")
	b.wantValue(textScript(".notice"), "Banned mei (User).")
	b.wantValue(textScript(owners), "admin\nanonymous")
	b.follow("[value=remove]")
	b.await(".notice", "/own.")

	b.open("/-/admin/bans")
	b.fill("banned", "co.uk")
	b.enter(http.StatusOK)
	wantText(t, "the warning", b.text(".notice.warn"), "Banned co.uk", "unrelated sites")

	b.open("/-/account")
	b.fill("name", "till")
	b.enter(http.StatusOK)
	wantText(t, "the question", b.confirm("[value='till (admin)'] + button"), "till (admin)")
	b.wantValue(textScript(".notice"), "Revoked the key till (admin).")
	b.fill("password", ownPassword)
	b.enter(http.StatusOK)

	s.mustCall(http.MethodPatch, "/links/first", `{"password":"sesame"}`)
	b.open("/-/admin/audit")
	log := b.eval(`[...document.querySelectorAll("tbody tr")].map(row => [...row.cells].map(c => c.textContent).join(" "))`)
	wantText(t, "the audit log", log,
		"user.password admin", "/first new password", "/second user mei: fraud", "create key of admin: till")
}

func TestPagesOfReportsSkipThoseThatABanCovers(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	for _, host := range []string{"one", "bad", "two", "bad", "bad"} {
		l := s.create(newLink{LongURL: "https://" + host + ".example/", Reuse: new(false)})
		s.main.want(s.main.form(l.Code+"+", "reason", host), http.StatusOK)
	}
	lift := s.addBan(ban{Host: "bad.example"})
	var reasons []string
	for query := "limit=1"; query != ""; {
		page := fetch[struct {
			Reports []abuseReport `json:"reports"`
			Next    string        `json:"next"`
		}](s.client, "/reports?"+query)
		reasons = append(reasons, page.Reports[0].Reason)
		query = ""
		if page.Next != "" {
			query = "limit=1&cursor=" + page.Next
		}
	}
	if got := strings.Join(reasons, " "); got != "two one" {
		t.Errorf("the queue holds %q", got)
	}
	lift()
	if left := s.reports(); len(left) != 5 {
		t.Errorf("%d reports are left once the ban is lifted", len(left))
	}
}

func TestTheSearchOfBansFindsWhatCoversOrContainsItsText(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	hers := s.addUser("mei", "member").create(aliased("hers"))
	sale := s.create(aliased("Sale"))
	notes := []string{"on-user", "on-code", "on-host", "on-url"}
	for i, b := range []ban{{User: "mei"}, {Code: "Sale"}, {Host: "shop.bad.example"}, {URL: "https://docs.example/forms/"}} {
		b.Note = notes[i]
		s.addBan(b)
	}
	admin := s.signIn("admin")
	for text, want := range map[string]string{
		"MEI": "on-user", hers.ShortURL: "on-user", "sale": "on-code", sale.ShortURL: "on-code",
		"www.shop.bad.example": "on-host", "bad.example": "on-host", "http://shop.bad.example/a": "on-host",
		"docs.example": "on-url", "docs.example/forms/1": "on-url", "good.example": "", "no such thing\x00": "",
	} {
		page := admin.get("admin/bans?q="+url.QueryEscape(text), http.StatusOK).body
		for _, note := range notes {
			if strings.Contains(page, note) != (note == want) {
				t.Errorf("a search for %q is wrong about the ban %s", text, note)
			}
		}
	}
}
