package e2e

import (
	"database/sql"
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

// wantFields checks what visible fields hold. It takes a name and a value for each.
func (b *tab) wantFields(namesAndValues ...string) {
	b.t.Helper()
	const script = `(f => !f.checkVisibility() ? "(folded away)" : f.type == "checkbox" ? f.checked : f.value)
		(document.querySelector("main [name=%s]"))`
	for pair := range slices.Chunk(namesAndValues, 2) {
		b.wantValue(fmt.Sprintf(script, pair[0]), pair[1])
	}
}

func TestAPasswordThatIsNotKeptIsAskedForAgain(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	b := signedInTab(t, s)
	b.disableScripts()
	refuse := func(alias string) {
		b.open("/-/")
		b.click("summary")
		b.fill("alias", alias)
		b.fill("password", "sesame")
		b.fill("longURL", "ftp://")
		b.enter(http.StatusUnprocessableEntity)
		b.wantFields("password", "")
		wantNoText(t, "the page", b.eval("document.body.innerHTML"), "sesame")
		b.fill("longURL", example(alias))
		b.enter(http.StatusUnprocessableEntity)
		wantText(t, "the password's error", b.text("#about-password"), "again")
	}
	refuse("closed")
	b.fill("password", "sesame")
	b.enter(http.StatusOK)
	wantHidden(t, s.main.get("closed", http.StatusOK))

	refuse("open")
	b.click(".without input")
	b.follow(".paste button")
	s.wantRedirect("open", example("open"))
}

func TestAnEditChangesOnlyWhatItsUserChanged(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--mutable-links")
	s.create(newLink{LongURL: example("old"), Alias: "sale", Tags: []string{"Smith, John"}})
	b := signedInTab(t, s)
	openEdit := func() {
		b.open("/-/link?code=sale&tab=edit")
	}
	openEdit()
	s.mustCall(http.MethodPatch, "/links/sale", `{"longURL":"https://example.com/new","maxVisits":5,"expiresAt":"2099-01-02T03:04:05Z"}`)
	b.fill("tags", b.eval(`document.querySelector("[name=tags]").value`)+"，甲、乙")
	b.click("[name=forwardQuery]")
	b.follow("#draft .primary")
	b.await(".notice", "/sale.")
	wantText(t, "the link", s.mustCall(http.MethodGet, "/links/sale", "").body,
		example("new"), `"maxVisits":5`, "2099-01-02T03:04:05Z", `"forwardQuery":true`, `["Smith, John","甲","乙"]`)

	openEdit()
	s.mustCall(http.MethodPatch, "/links/sale", `{"title":"Theirs","maxVisits":9}`)
	b.click("[name=forwardQuery]")
	b.fill("title", "Mine")
	b.enter(http.StatusConflict)
	wantText(t, "the conflict", b.text("#about-title"), "Theirs")
	b.wantFields("title", "Mine", "maxVisits", "9", "forwardQuery", "false")
	if got := s.get("sale"); got.Title != "Theirs" || !got.ForwardQuery {
		t.Errorf("a conflict left %+v", got)
	}
	b.follow("#draft .primary")
	wantText(t, "the link", s.mustCall(http.MethodGet, "/links/sale", "").body, `"Mine"`, `"maxVisits":9`, `"forwardQuery":false`)

	openEdit()
	b.follow("#draft .primary")
	b.await(".notice", "Nothing changed")
	b.fill("expiresAt", "2001-01-01T00:00")
	b.enter(http.StatusUnprocessableEntity)
	s.wantLinkStatus("sale", "active")
}

func TestARefusedButtonLeavesTheOtherFormsAsTheyWere(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.create(newLink{LongURL: example(1), Alias: "kept", Title: "Spring sale", ForwardQuery: true})
	page := s.signIn("admin").post("link?code=kept&tab=edit", "do=delete", http.StatusForbidden).body
	wantText(t, "the page", page, `value="Spring sale"`, `name="forwardQuery" checked`)
}

func TestASelectionKeepsItsTicksAndCountsRealChanges(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	links := make([]newLink, 60)
	for i := range links {
		links[i] = aliased(fmt.Sprint("link", i))
		if i%10 != 0 {
			links[i].Tags = []string{"sale"}
		}
	}
	s.createBatch(links)
	b := signedInTab(t, s)
	b.open("/-/links")
	wantText(t, "the box for all", b.text(".all"), "on this page: 50", "other pages")
	lacking := b.eval(`document.querySelectorAll("#rows li:not(:has(.badge))").length`)
	b.click("[data-all]")
	tooLong := strings.Repeat("x", 65)
	b.fill("tags", tooLong)
	b.enter(http.StatusUnprocessableEntity)
	b.wantValue(`document.querySelectorAll("[name=link]:checked").length`, "50")
	b.wantFields("tags", tooLong)
	b.fill("tags", "sale")
	b.enter(http.StatusOK)
	b.wantValue(textScript(".notice"), "Tags added: sale. Links changed: "+lacking+" of the 50 selected.")
	b.load(chromedp.Reload(), http.StatusOK)
	b.wantValue(textScript(".notice"), "")
}

func TestWhatWasTypedOutlastsAChangeOfLanguageAndAnEndedSignIn(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	b := signedInTab(t, s)
	b.open("/-/admin/bans?q=a")
	b.fill("q", "half a search")
	b.fill("note", "half a note")
	b.follow("[name=theme][value=dark]")
	b.wantFields("q", "half a search", "note", "half a note")

	b.disableScripts()
	b.open("/-/")
	b.click("summary")
	b.click("[name=secret]")
	b.fill("longURL", example("typed"))
	b.fill("password", "sesame")
	b.follow("[name=language][value=zh-Hans]")
	b.wantValue("document.documentElement.lang", "zh-Hans")
	b.wantFields("longURL", example("typed"), "secret", "true", "password", "")

	s.signIn("admin").post("account", "password="+strings.ReplaceAll(ownPassword, " ", "+"), http.StatusSeeOther)
	b.fill("password", "sesame")
	b.enter(http.StatusUnauthorized)
	b.follow("[name=language][value=en]")
	b.fill("name", "admin")
	b.fill("password", "a wrong password")
	b.enter(http.StatusUnauthorized)
	b.fill("password", ownPassword)
	b.enter(http.StatusOK)
	b.wantFields("longURL", example("typed"), "secret", "true", "password", "")
	b.press(".paste button", http.StatusUnprocessableEntity)
	if links := s.list(""); len(links) > 0 {
		t.Fatalf("a form that was only shown made %v", codes(links))
	}
	b.fill("password", "sesame")
	b.enter(http.StatusOK)
	wantHidden(t, s.main.get(s.list("")[0].Code, http.StatusOK))
}

func TestAnExpiryIsReadInTheZoneThatItsFormNamed(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.create(aliased("sale"))
	admin := s.signIn("admin")
	admin.cookie += "; duan_chosen_zone=Asia/Tokyo"
	admin.post("link?code=sale", "form.zone=Asia/Shanghai&expiresAt=2099-01-02T08:00", http.StatusSeeOther)
	wantText(t, "the link", s.mustCall(http.MethodGet, "/links/sale", "").body, "2099-01-02T00:00:00Z")
	wantText(t, "the form", admin.get("link?code=sale&tab=edit", http.StatusOK).body,
		`value="2099-01-02T09:00"`, `name="form.zone" value="Asia/Tokyo"`)
}

func TestAFormOutlastsAnOutageOfTheStore(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	admin := s.signIn("admin")
	form := admin.token("") + "&longURL=" + example("typed") + "&form.passwords=password&password=sesame"
	db, err := sql.Open("sqlite", filepath.Join(s.data, "duan.db")+"?_pragma=busy_timeout(60000)")
	must(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), "ALTER TABLE duan_records RENAME TO away")
	must(t, err)
	failed := admin.port.do(admin.request(http.MethodPost, "", form))
	draft := regexp.MustCompile(`name="form.draft" value="([^"]+)"`).FindStringSubmatch(failed.body)
	if failed.status < 500 || draft == nil {
		t.Fatalf("the form gave %v", failed)
	}
	_, err = db.ExecContext(t.Context(), "ALTER TABLE away RENAME TO duan_records")
	must(t, err)
	page := admin.post("", "form.draft="+draft[1], http.StatusOK).body
	wantText(t, "the form", page, `value="`+example("typed")+`"`, "Type the password again")
	wantNoText(t, "the form", page, "sesame")
}

func TestAHalfTypedExpiryIsUnfoldedWhenItStopsTheForm(t *testing.T) {
	t.Parallel()
	b := signedInTab(t, startServer(t))
	b.open("/-/")
	b.click("main summary")
	b.fill("expiresAt", "")
	b.do(chromedp.KeyEvent("12"))
	b.click("main summary")
	b.fill("longURL", example(1))
	b.click(".paste button")
	b.wantValue("[document.activeElement.name, document.activeElement.checkVisibility()]", "expiresAt,true")
}
