package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	// needles is how many links the rare search finds. They are spread evenly from
	// the oldest link on.
	needles = 10
	// pageLoads is how often each page is timed.
	pageLoads = 21
)

var (
	listedLink = regexp.MustCompile(`name="link" value="([^"]+)"`)
	nextPage   = regexp.MustCompile(`class="more"[^>]*><a class="button" href="([^"]+)"`)
)

// dashboard is the scenario in which an admin opens the list of links. A store
// that an earlier run has filled, given as -- --store URL, is used as it is.
func dashboard(ctx context.Context, r rig) (found report, err error) {
	if r.links%needles != 0 || r.links < 100 {
		return found, fmt.Errorf("-links must be a multiple of %d, and at least 100", needles)
	}
	d, err := startDuan(ctx, r)
	if err != nil {
		return found, err
	}
	defer d.close()
	admin, err := signIn(ctx, d)
	if err != nil {
		return found, err
	}
	last, err := admin.list(ctx, "/-/links?longURL="+url.QueryEscape(destination(r.links-1)))
	if err == nil && len(last.links) == 0 {
		err = seedLabelled(ctx, d)
	}
	if err != nil {
		return found, err
	}
	found.note("The first page among %d links, %d times each:", r.links, pageLoads)
	for _, query := range []string{"", "tag=tag-7", "channel=sms", "status=active", "q=catalogue", "q=needle"} {
		var waits delays
		var page listPage
		for range pageLoads {
			start := time.Now()
			if page, err = admin.list(ctx, "/-/links?"+query); err != nil {
				return found, err
			} else if len(page.links) == 0 && query != "q=needle" {
				return found, fmt.Errorf("the first page of %q has no links", query)
			}
			waits = append(waits, time.Since(start))
		}
		slices.Sort(waits)
		found.note("  %-14s %2d links: %v", query, len(page.links), waits)
	}
	var times []string
	for _, word := range []string{"needle", "细针"} {
		taken, err := searchToEnd(ctx, admin, word, &found)
		if err != nil {
			return found, err
		}
		times = append(times, fmt.Sprintf("%.2f s", taken.Seconds()))
	}
	found.headline = strings.Join(times, "; Chinese ")
	return found, nil
}

func searchToEnd(ctx context.Context, admin viewer, word string, found *report) (taken time.Duration, err error) {
	var links []string
	var first time.Duration
	requests, start := 0, time.Now()
	for page := (listPage{next: "/-/links?q=" + url.QueryEscape(word)}); page.next != ""; requests++ {
		if page, err = admin.list(ctx, page.next); err != nil {
			return 0, err
		}
		if links = append(links, page.links...); first == 0 && len(links) > 0 {
			first = time.Since(start)
		}
	}
	taken = time.Since(start)
	found.note("A search for %s, which %d links have: the first after %v, the end after %v and %d requests.",
		word, needles, first.Round(time.Millisecond), taken.Round(time.Millisecond), requests)
	slices.Sort(links)
	if len(links) != needles || len(slices.Compact(links)) != needles {
		return 0, fmt.Errorf("the search found %v, want %d different links", links, needles)
	}
	found.checked = "The search found each of its links once, the oldest in the store among them."
	return taken, nil
}

// seedLabelled makes links with one of 100 tags and one of 4 channels.
func seedLabelled(ctx context.Context, d *duan) error {
	type newLink struct {
		LongURL string   `json:"longURL"`
		Title   string   `json:"title,omitempty"`
		Channel string   `json:"channel"`
		Tags    []string `json:"tags"`
	}
	channels := []string{"sms", "email", "print", "social"}
	for first := 0; first < d.rig.links; first += pageSize {
		var batch struct {
			Links []newLink `json:"links"`
		}
		for i := first; i < min(first+pageSize, d.rig.links); i++ {
			l := newLink{LongURL: destination(i), Channel: channels[i%len(channels)], Tags: []string{fmt.Sprint("tag-", i%100)}}
			if i%(d.rig.links/needles) == 0 {
				l.Title = "A needle 一根细针"
			}
			batch.Links = append(batch.Links, l)
		}
		body, err := json.Marshal(batch)
		if err == nil {
			body, err = d.ask(ctx, http.MethodPost, "/api/v1/links/batch", body)
		}
		if err != nil {
			return err
		} else if strings.Contains(string(body), `"error"`) {
			return fmt.Errorf("a batch was refused in part: %.300s", body)
		}
	}
	return nil
}

// viewer is someone who is signed in to the dashboard.
type viewer struct{ origin, cookie string }

func signIn(ctx context.Context, d *duan) (viewer, error) {
	v := viewer{origin: d.origin(mainListener)}
	_, body, err := call{
		method: http.MethodPost, url: v.origin + "/api/v1/login-links", body: []byte("{}"), want: http.StatusCreated,
		header: http.Header{"Authorization": {"Bearer " + d.key}, "Content-Type": {"application/json"}},
	}.do(ctx)
	var login struct{ URL string }
	if err != nil || json.Unmarshal(body, &login) != nil {
		return v, errors.Join(errors.New("no sign-in link was given"), err)
	}
	_, token, _ := strings.Cut(login.URL, "?")
	header, _, err := call{method: http.MethodPost, url: v.origin + "/-/welcome?" + token, want: http.StatusSeeOther}.do(ctx)
	v.cookie, _, _ = strings.Cut(header.Get("Set-Cookie"), ";")
	return v, err
}

// listPage is a page of links. next is empty on the last one.
type listPage struct {
	links []string
	next  string
}

func (v viewer) list(ctx context.Context, path string) (page listPage, err error) {
	_, body, err := call{method: http.MethodGet, url: v.origin + path, header: http.Header{"Cookie": {v.cookie}}, want: http.StatusOK}.do(ctx)
	for _, match := range listedLink.FindAllSubmatch(body, -1) {
		page.links = append(page.links, string(match[1]))
	}
	if match := nextPage.FindSubmatch(body); match != nil {
		page.next = html.UnescapeString(string(match[1]))
	}
	return page, err
}
