package e2e

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"duan/internal/testlab/testenv"
)

// seriousFindings gives a line for each of axe-core's rules that the page breaks seriously.
// It unfolds what is folded, since axe-core skips that. Menus would cover the page.
const seriousFindings = `(async () => {
	for (const fold of document.querySelectorAll("details:not(.menu, .switch, .route ~ .route)")) fold.open = true;
	document.getAnimations().forEach(animation => animation.cancel());
	const { violations } = await axe.run({ resultTypes: ["violations"], preload: false });
	return violations.filter(v => ["serious", "critical"].includes(v.impact))
		.map(v => v.id + " at " + v.nodes.slice(0, 4).map(n => n.target + " (" + (n.any[0]?.message ?? v.help) + ")").join("; "))
		.join("\n");
})()`

// findings runs axe-core, whose source is given, on the page in a theme and at a width.
func (b *tab) findings(axe, theme string, width int64) string {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(width, 900))
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}}
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
	must(b.t, err)
	if b.eval("typeof axe") == "undefined" {
		b.do(chromedp.Evaluate[chromedp.Void](axe))
	}
	ctx, cancel := context.WithTimeout(b.ctx, 4*patience)
	defer cancel()
	answer, err := chromedp.Call(ctx, runtime.Evaluate, runtime.EvaluateParams{Expression: seriousFindings, AwaitPromise: new(true)})
	must(b.t, err)
	return decode[string](b.t, string(answer.Result.Value))
}

// audit fails unless the page has no serious finding, on a phone and in both themes.
func (b *tab) audit(axe string) {
	b.t.Helper()
	for _, look := range []struct {
		theme string
		width int64
	}{{"light", 390}, {"light", 1280}, {"dark", 1280}} {
		if findings := b.findings(axe, look.theme, look.width); findings != "" {
			b.t.Errorf("%s, %v:\n%s", b.eval("location.href"), look, findings)
		}
	}
}

func TestAxeFindsNothingSeriousOnAnyPage(t *testing.T) {
	t.Parallel()
	source, err := os.ReadFile(filepath.Join(testenv.NodeModules(t, "axe-core"), "axe-core", "axe.min.js"))
	must(t, err)
	axe := string(source)
	s := startDemo(t)
	s.createJSON(`{"longURL":"https://example.com/","alias":"locked","password":"sesame"}`)
	s.main.want(s.main.form("careers+", "reason", "fraud"), http.StatusOK)
	share := decode[sharedPage](t, s.mustCall(http.MethodPost, "/shares", `{"code":"menu"}`).body)

	b := openTab(t, s)
	// Black text is a fault only in the dark theme, so this shows that the audit can fail.
	b.open("/-/sign-in")
	b.eval(`document.querySelector("h1").style.color = "black"`)
	wantText(t, "the findings of a spoilt page", b.findings(axe, "dark", 1280), "color-contrast at h1")

	for _, path := range []string{"/-/sign-in", "/" + share.page(), "/app+", "/locked"} {
		b.open(path)
		b.audit(axe)
	}
	for _, path := range []string{"/missing", "/-/missing"} {
		b.load(chromedp.Navigate(b.root+path), http.StatusNotFound)
		b.audit(axe)
	}

	b.open("/-/welcome?token=" + s.loginToken("admin"))
	b.audit(axe)
	b.follow("main .primary")
	const campaign = "campaigns/Winter%20teas"
	for _, path := range slices.Concat(adminPages, []string{
		"admin/zone", "account", "api", "", "links?tag=print", "overview?period=7d&device=mobile", "files", "campaigns",
		campaign + "#share", campaign + "/compare?by=channel", campaign + "/print",
		"link?code=menu", "link?code=menu&tab=edit", "link?code=menu&tab=share", "link/routing?code=app", "qr?code=menu",
		"links/edit?tag=print", "links/edit?tag=print&do=erase",
	}) {
		b.open("/-/" + path)
		b.audit(axe)
	}
	b.open("/-/admin/users")
	b.followInMenu("[value=remove]")
	b.audit(axe)
	b.open("/-/files")
	b.upload("bulk", s.shell.file("people.csv", "name,url\nAda,"+example("ada")+"\n"))
	b.await("#job", "Rows found")
	b.audit(axe)
	b.follow("[value=run]")
	b.await("#result", "Download")
	b.audit(axe)
}

// tabTo presses Tab until the focus is on what a selector finds.
func (b *tab) tabTo(selector string) {
	b.t.Helper()
	const mostPresses = 80
	for range mostPresses {
		if b.eval(fmt.Sprintf("document.activeElement.matches(%q)", selector)) == "true" {
			return
		}
		b.do(pressKey("Tab", "", 9))
	}
	b.t.Fatalf("Tab does not reach %s", selector)
}

func TestALinkIsMadeReadAndDeletedByKeyboardAlone(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--mutable-links")
	b := signedInTab(t, s)
	choose := func(selector string) {
		t.Helper()
		b.tabTo(selector)
		b.enter(http.StatusOK)
	}
	choose("nav [href='/-/']")
	b.tabTo("[name=longURL]")
	b.do(chromedp.KeyEvent(example("keys")))
	b.enter(http.StatusOK)
	made := s.list("")[0]
	must(t, s.main.follows(made))
	must(t, s.main.as(iPhone).follows(made))
	s.awaitTotal(made.Code, total{Clicks: 2})

	choose(".made [href*='link?code']")
	b.wantValue(textScript("#clicks"), "2")
	choose("[href*='device=mobile']")
	b.wantValue(textScript("#clicks"), "1")
	choose(".chip")
	b.wantValue(textScript("#clicks"), "2")

	b.tabTo(".top .menu summary")
	b.do(enterKey)
	b.tabTo("[value=delete]")
	b.do(pressKey("Escape", "", 27))
	b.wantValue(`document.activeElement.matches(".menu:not([open]) > summary")`, "true")
	b.do(enterKey)
	choose("[value=delete]")
	b.tabTo("[name='form.sure']")
	b.do(chromedp.KeyEvent(" "))
	s.wantLinkStatus(made.Code, "active")
	choose("#sure")
	s.wantLinkStatus(made.Code, "deleted")
}
