// Package visit puts HTTP before package visits, twice: as a shortcut for plain
// requests, and with net/http for all others. It holds no rules.
package visit

import (
	"bytes"
	_ "embed"
	"html/template"
	"net/http"
	"time"

	"duan/internal/link"
	"duan/internal/service/visits"
	"duan/internal/store/once"
	"duan/internal/web/brand"
	"duan/internal/web/form"
	"duan/internal/web/httpx"
	"duan/internal/web/i18n"
)

// maxForm bounds the body of a visit.
const maxForm = 8 << 10

//go:embed page.html
var pageSource string

var pageTemplate = template.Must(template.New("page").Funcs(template.FuncMap{
	"display": link.Display, "host": link.DisplayHost,
}).Parse(pageSource))

type pageText struct {
	Title, Text i18n.Message
}

type pageData struct {
	pageText
	Language i18n.Language
	Preview  *visits.Preview
	About    *visits.About
	Page     visits.Page
	Brand    brand.Brand
	// Form asks the visitor to go on, and Password for a password too.
	Form, Password bool
	// Wait says when a visitor who is over a limit can try again.
	Wait string
}

// T translates a message for the page.
func (p pageData) T(m i18n.Message) string { return p.Language.Say(m) }

// Card returns the page's card, or nil.
func (p pageData) Card() *link.Card {
	if p.About == nil {
		return nil
	}
	return p.About.Card
}

// Token returns the hidden field by which a form that is sent twice acts once.
func (pageData) Token() hiddenField {
	return hiddenField{Name: visits.TokenField, Value: once.NewToken(time.Now())}
}

type hiddenField struct {
	Name  string
	Value once.Token
}

var texts = map[visits.Page]pageText{
	visits.PageNotFound:      {i18n.Message("This link does not exist"), i18n.Message("Check that it was typed or copied in full. Capital and small letters differ.")},
	visits.PageMistyped:      {i18n.Message("This link is mistyped"), i18n.Message("One of its characters is wrong or missing. Compare it with the original: capital and small letters differ.")},
	visits.PageGone:          {i18n.Message("This link is no longer available"), i18n.Message("It has expired or has been switched off. Ask whoever sent it for a new one.")},
	visits.PageUsedUp:        {i18n.Message("This link has been used up"), i18n.Message("It could be opened only a limited number of times. Ask whoever sent it for a new one.")},
	visits.PageNotYet:        {i18n.Message("This link does not work yet"), i18n.Message("It has been set to start at a later time. Try it again then.")},
	visits.PageOpenInBrowser: {Title: i18n.Message("Open this link in your browser")},
	visits.PageCard:          {Title: i18n.Message("Where this link goes")},
	visits.PageUnavailable:   {i18n.Message("Please try again in a moment"), i18n.Message("The link cannot be looked up just now. Nothing is wrong with the link itself.")},
	visits.PageTooMany:       {Title: i18n.Message("Too many requests")},
	visits.PagePassword:      {i18n.Message("This link needs a password"), i18n.Message("Whoever sent you the link can tell you what it is.")},
	visits.PageWrongPassword: {i18n.Message("That password is wrong"), i18n.Message("Check it, and try again.")},
	visits.PageTooManyTries:  {Title: i18n.Message("Too many wrong passwords")},
	visits.PageConfirm:       {i18n.Message("Your link is ready"), i18n.Message("Press Continue to open it. It can be opened only a limited number of times.")},
	visits.PagePreview:       {Title: i18n.Message("Where this link goes")},
	visits.PageReported:      {i18n.Message("Thank you"), i18n.Message("Your report has been passed on to those who run this service.")},
	visits.PageBadMethod:     {i18n.Message("This link can only be opened"), i18n.Message("Open it in a browser.")},
}

// Crawlers may follow links, since preview fetchers obey this file too.
const robots = "User-agent: *\nDisallow: /-/\nDisallow: /api/\n"

// render returns the body of an answer that is not a redirect, and passes its
// headers to set.
func (h *Handler) render(a *visits.Answer, language i18n.Language, set func(name, value string)) []byte {
	set("X-Content-Type-Options", "nosniff")
	if a.Page == visits.PageFile {
		set("Content-Type", a.File.ContentType)
		// The dashboard may share the origin, so a file gets no scripts.
		set("Content-Security-Policy", "sandbox")
		return a.File.Body
	}
	if a.Page == visits.PageRobots {
		set("Content-Type", "text/plain; charset=utf-8")
		return []byte(robots)
	}
	set("Content-Type", "text/html; charset=utf-8")
	set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'")
	if a.RetryAfter > 0 {
		set("Retry-After", httpx.RetryAfter(a.RetryAfter))
	}
	if a.Page == visits.PageBadMethod {
		set("Allow", "GET, HEAD")
	}
	var body bytes.Buffer
	data := pageData{pageText: texts[a.Page], Language: language, Preview: a.Preview}
	data.Password = a.Page == visits.PagePassword || a.Page == visits.PageWrongPassword || a.Page == visits.PageTooManyTries
	data.About, data.Page, data.Brand = a.About, a.Page, h.Brand
	data.Form = data.Password || a.Page == visits.PageConfirm
	if a.Status == http.StatusTooManyRequests {
		data.Wait = form.TryAgainIn(language, a.RetryAfter)
	}
	if err := pageTemplate.Execute(&body, data); err != nil {
		panic(err)
	}
	return body.Bytes()
}
