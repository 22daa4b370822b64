// Package front puts HTTP before package redirect, twice: with net/http for the
// main port, and with fasthttp for the visitors' port. It holds no rules.
package front

import (
	"bytes"
	_ "embed"
	"html/template"
	"strconv"
	"time"

	"duan/internal/redirect"
)

// MaxHeaders bounds a request's line and headers on both ports.
const MaxHeaders = 64 << 10

// maxForm bounds the body of a visit.
const maxForm = 8 << 10

//go:embed page.html
var pageSource string

var pageTemplate = template.Must(template.New("page").Parse(pageSource))

type pageText struct {
	Title, Text string
}

type pageData struct {
	pageText
	Preview *redirect.Preview
	// Form asks the visitor to go on, and Password for a password too.
	Form, Password bool
}

var texts = map[redirect.Page]pageText{
	redirect.PageNotFound:      {"This link does not exist", "Check that it was typed or copied in full. Capital and small letters differ."},
	redirect.PageMistyped:      {"This link is mistyped", "One of its characters is wrong or missing. Compare it with the original: capital and small letters differ."},
	redirect.PageGone:          {"This link is no longer available", "It has expired or has been switched off. Ask whoever sent it for a new one."},
	redirect.PageUnavailable:   {"Please try again in a moment", "The link cannot be looked up just now. Nothing is wrong with the link itself."},
	redirect.PageTooMany:       {"Too many requests", "Please wait a little, and then try again."},
	redirect.PagePassword:      {"This link needs a password", "Whoever sent you the link can tell you what it is."},
	redirect.PageWrongPassword: {"That password is wrong", "Check it, and try again."},
	redirect.PageConfirm:       {"Open this link?", "It can be opened only a limited number of times, and this uses one."},
	redirect.PagePreview:       {"Where this link goes", ""},
	redirect.PageReported:      {"Thank you", "Your report has been passed on to those who run this service."},
	redirect.PageBadMethod:     {"This link can only be opened", "Open it in a browser."},
}

// Crawlers may follow links, since preview fetchers obey this file too.
const robots = "User-agent: *\nDisallow: /-/\nDisallow: /api/\n"

// render returns the body of an answer that is not a redirect, and passes its
// headers to set.
func render(a *redirect.Answer, set func(name, value string)) []byte {
	set("X-Content-Type-Options", "nosniff")
	if a.Page == redirect.PageRobots {
		set("Content-Type", "text/plain; charset=utf-8")
		return []byte(robots)
	}
	set("Content-Type", "text/html; charset=utf-8")
	set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'")
	if a.RetryAfter > 0 {
		set("Retry-After", RetryAfter(a.RetryAfter))
	}
	if a.Page == redirect.PageBadMethod {
		set("Allow", "GET, HEAD")
	}
	var body bytes.Buffer
	data := pageData{pageText: texts[a.Page], Preview: a.Preview, Password: a.Page == redirect.PagePassword || a.Page == redirect.PageWrongPassword}
	data.Form = data.Password || a.Page == redirect.PageConfirm
	if err := pageTemplate.Execute(&body, data); err != nil {
		panic(err)
	}
	return body.Bytes()
}

// RetryAfter returns the header of that name: whole seconds, rounded up.
func RetryAfter(wait time.Duration) string {
	return strconv.FormatInt(int64((wait+time.Second-1)/time.Second), 10)
}
