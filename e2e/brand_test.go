package e2e

import (
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"
)

func TestVisitorsPagesCarryTheBrandInOneRequestAndRunNoScript(t *testing.T) {
	t.Parallel()
	logo := newShell(t).file("logo.svg", `<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8"/>`)
	s := startServer(t, "--brand-name", "茶 <i>shop", "--brand-logo", logo, "--brand-color", "#ffcc00")
	s.createJSON(`{"longURL":"https://example.com/","alias":"locked","password":"sesame"}`)
	b := openTab(t, s)
	for _, v := range s.listeners() {
		for path, status := range map[string]int{"locked": http.StatusOK, "locked+": http.StatusOK, "missing": http.StatusNotFound} {
			b.load(chromedp.Navigate(v.address+"/"+path), status)
			b.wantValue(textScript("header"), "茶 <i>shop")
			b.wantValue(`document.querySelector("header img").naturalWidth`, "8")
			b.wantValue(`getComputedStyle(document.querySelector("main")).borderTopColor`, "rgb(255, 204, 0)")
			b.wantValue(`[document.scripts.length, performance.getEntriesByType("resource").length]`, "0,0")
		}
	}
	wantText(t, "a bad colour", newServer(t, "--brand-color", "red;}").refusedStart(), "--brand-color")
}
