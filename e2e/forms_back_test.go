package e2e

import (
	"errors"
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"
)

// goBack returns to the page before, and waits until the browser has refilled its forms.
func (b *tab) goBack() {
	b.t.Helper()
	b.eval("window.leaving = true, history.back()")
	eventually(b.t, func() error {
		const script = `!window.leaving && performance.getEntriesByType("navigation")[0].loadEventEnd > 0`
		arrived, err := inTab(b, chromedp.Evaluate[bool](script))
		if err == nil && !arrived {
			return errors.New("the page before has not loaded")
		}
		return err
	})
}

func TestBackDoesNotRefillFoldedFields(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	b := signedInTab(t, s)
	const tags = `document.querySelector("main [name=tags]").value`
	// An unload handler keeps a page out of the cache that would bring it back whole.
	const forget = `addEventListener("unload", () => {})`

	b.open("/-/")
	b.eval(forget)
	b.click("summary")
	b.fill("alias", "sale")
	b.fill("tags", "first")
	b.fill("password", "sesame")
	b.fill("longURL", example(1))
	b.enter(http.StatusOK)
	b.goBack()
	b.wantValue(tags, "")

	b.open("/-/link?code=sale&tab=edit")
	b.eval(forget)
	b.fill("tags", "mine")
	b.open("/-/links")
	s.mustCall(http.MethodPatch, "/links/sale", `{"tags":["newer"]}`)
	b.goBack()
	b.wantValue(tags, "newer")
}

func TestBackLeadsFromARefusedFormToItsPage(t *testing.T) {
	t.Parallel()
	b := signedInTab(t, startServer(t))
	b.open("/-/")
	b.fill("longURL", "ftp://")
	b.enter(http.StatusUnprocessableEntity)
	b.eval(`addEventListener("unload", () => {})`)
	b.open("/-/links")
	b.goBack()
	b.wantValue(textScript("h1"), "Shorten a link")
}
