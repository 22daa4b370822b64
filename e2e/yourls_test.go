package e2e

import (
	"fmt"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"
)

func TestYOURLSActionsInJSONAndXML(t *testing.T) {
	t.Parallel()
	const (
		title   = `</title><b>&amp; "春" ]]>`
		longURL = "https://example.com/?a=1&b=2"
	)
	s := startServer(t)
	for _, method := range []string{http.MethodGet, http.MethodPost} {
		for _, format := range []string{"json", "xml", ""} {
			keyword := "春" + method + format
			c := s.yourls(s.addUser(keyword, "member").key)
			c.method, c.format = method, format
			shorten := url.Values{"action": {"shorturl"}, "url": {longURL}, "keyword": {keyword}, "title": {title}}
			made := c.call(shorten.Encode(), http.StatusOK)
			stored := s.get(keyword)
			date := stored.CreatedAt.UTC().Format(time.DateTime)
			wantSame(t, "the new link", made, yourlsAnswer{
				Status: "success", StatusCode: "200", Message: longURL + " added to database",
				Title: title, ShortURL: stored.ShortURL,
				URL: yourlsLink{Keyword: keyword, URL: longURL, Title: title, Date: date},
			})
			again := c.call(shorten.Encode(), http.StatusBadRequest)
			wantSame(t, "a duplicate's code", again.Code, "error:url")
			wantSame(t, "a duplicate's link", again.ShortURL, stored.ShortURL)

			for _, name := range []string{keyword, stored.ShortURL} {
				expanded := c.call("action=expand&shorturl="+url.QueryEscape(name), http.StatusOK)
				wantSame(t, "expand", expanded, yourlsAnswer{
					Keyword: keyword, ShortURL: stored.ShortURL, LongURL: longURL, Title: title,
					Message: "success", StatusCode: "200",
				})
			}
			counted := yourlsLink{ShortURL: stored.ShortURL, URL: longURL, Title: title, Timestamp: date}
			got := c.call("action=url-stats&shorturl="+url.QueryEscape(keyword), http.StatusOK)
			wantSame(t, "url-stats", got.Link, counted)
			wantSame(t, "stats", c.call("action=stats&limit=5", http.StatusOK).Links, yourlsLinks{First: counted})
			wantSame(t, "db-stats", c.call("action=db-stats", http.StatusOK).DBStats, yourlsTotals{Links: 1})
			wantSame(t, "the version", c.call("action=version", http.StatusOK).Version, "1.10.4")

			const missing = "Error: short URL not found"
			wantSame(t, "a miss of expand", c.call("action=expand&shorturl=none", http.StatusNotFound),
				yourlsAnswer{Keyword: "none", Message: missing, ErrorCode: "404"})
			wantSame(t, "a miss of url-stats", c.call("action=url-stats&shorturl=none", http.StatusNotFound),
				yourlsAnswer{Message: missing, StatusCode: "404"})
		}
	}
}

func TestYOURLSActionsInTheSimpleFormat(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--mutable-links")
	s.mustCall(http.MethodDelete, linkPath(s.create(aliased("gone")).Code), "")
	c := s.yourls(s.key)
	c.format = "simple"
	const noStats = "Need either XML or JSON format for stats"
	shortURL := s.public.address + "/a"
	for _, step := range []struct {
		parameters string
		status     int
		want       string
	}{
		{"action=shorturl&keyword=a&url=https://example.com/a;b", http.StatusOK, shortURL},
		{"action=shorturl&keyword=a&url=https://example.com/a;b", http.StatusBadRequest, shortURL},
		{"action=shorturl&keyword=a&url=https://example.com/other", http.StatusBadRequest, ""},
		{"action=expand&shorturl=a", http.StatusOK, "https://example.com/a;b"},
		{"action=expand&shorturl=gone", http.StatusNotFound, "not found"},
		{"action=url-stats&shorturl=a", http.StatusOK, noStats},
		{"action=stats", http.StatusOK, noStats},
		{"action=db-stats", http.StatusOK, noStats},
		{"action=version", http.StatusOK, "1.10.4"},
		{"action=delete", http.StatusBadRequest, `Unknown or missing "action" parameter`},
	} {
		got := c.send(step.parameters, step.status)
		wantSame(t, step.parameters, got.body, step.want)
		wantSame(t, "its type", got.header.Get("Content-Type"), "text/plain; charset=utf-8")
	}
}

func TestYOURLSTakesAMultipartFormBeforeTheQuery(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	var body strings.Builder
	form := multipart.NewWriter(&body)
	must(t, form.WriteField("url", example("form")))
	must(t, form.WriteField("signature", s.key))
	must(t, form.Close())
	r := s.main.request(http.MethodPost, yourlsAPI+"?action=shorturl&keyword=a&url="+example("query"))
	r.header.Set("Content-Type", form.FormDataContentType())
	r.body = body.String()
	s.main.want(r, http.StatusOK)
	s.wantRedirect("a", example("form"))
}

func TestYOURLSSaysWhyItRefuses(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	taken := s.create(aliased("taken"))
	c := s.yourls(s.key)
	c.wantCode("url=", http.StatusBadRequest, "error:nourl")
	c.wantCode("url=javascript:1", http.StatusBadRequest, "error:nourl")
	c.wantCode("url="+taken.ShortURL, http.StatusBadRequest, "error:noloop")
	c.wantCode("url="+example(1)+"&keyword=TAKEN", http.StatusBadRequest, "error:keyword")
	c.wantCode("url="+example(1)+"&keyword=a+b", http.StatusBadRequest, "error:keyword")

	shorten := "action=shorturl&url=" + example(1)
	jsonp, put, posting := c, c, c
	jsonp.format, put.method, posting.method = "jsonp", http.MethodPut, http.MethodPost
	for want, got := range map[string]response{
		"12 hours":       c.send(shorten+"&timestamp=1700000000", http.StatusForbidden),
		"and password":   s.yourls("").send(shorten+"&username=admin&password=a", http.StatusForbidden),
		"JSONP":          jsonp.send(shorten+"&callback=f", http.StatusBadRequest),
		"Use GET":        put.send(shorten, http.StatusBadRequest),
		"percent-encode": c.send(shorten+"&title=100%", http.StatusBadRequest),
		"at most":        posting.send(shorten+strings.Repeat("a", 128<<10), http.StatusRequestEntityTooLarge),
		"limit must":     c.send("action=stats&limit=1001", http.StatusBadRequest),
		"start must":     c.send("action=stats&start=-1", http.StatusBadRequest),
	} {
		wantText(t, "the refusal", got.body, want, "errorCode")
	}
	wantSame(t, "the number of links", len(s.list("")), 1)
}

func TestYOURLSRanksLinksByTheirClicksHereAndBefore(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.mustCall(http.MethodPost, "/import", `{"links":[
		{"code":"old","longURL":"https://example.com/old","clicks":2,"createdAt":"2020-01-01T00:00:00Z"},
		{"code":"top","longURL":"https://example.com/top","clicks":2,"createdAt":"2021-01-01T00:00:00Z"}]}`)
	s.create(aliased("new"))
	s.main.get("top", http.StatusFound)
	s.main.as(crawler).get("top", http.StatusFound)
	s.awaitTotal("top", total{Clicks: 1, Bots: 1})
	c := s.yourls(s.key)
	for parameters, want := range map[string]string{
		"limit=3":                     "top=3 old=2 new=0",
		"limit=2&filter=bottom":       "new=0 old=2",
		"limit=3&filter=last":         "new=0 top=3 old=2",
		"limit=1&filter=last&start=1": "top=3",
		"limit=3&start=9":             "",
		"filter=top":                  "",
	} {
		got := c.call("action=stats&"+parameters, http.StatusOK)
		var listed []string
		for _, l := range []yourlsLink{got.Links.First, got.Links.Second, got.Links.Third} {
			if l.URL != "" {
				listed = append(listed, fmt.Sprint(strings.TrimPrefix(l.URL, example("")), "=", l.Clicks))
			}
		}
		wantSame(t, parameters, strings.Join(listed, " "), want)
		wantSame(t, "the totals", got.Stats, yourlsTotals{Links: 3, Clicks: 5})
	}
	first := c.call("action=stats&filter=rand&limit=1", http.StatusOK).Links.First
	eventually(t, func() error {
		if c.call("action=stats&filter=rand&limit=1", http.StatusOK).Links.First == first {
			return fmt.Errorf("rand always gives %s", first.URL)
		}
		return nil
	})
}

func TestYOURLSTotalsSayWhenTheyAreCapped(t *testing.T) {
	t.Parallel()
	const most, atOnce = 20_000, 1000
	s := startServer(t)
	for made := 0; made < most; made += atOnce {
		links := make([]newLink, atOnce)
		for i := range links {
			links[i].LongURL = example(made + i)
		}
		s.createBatch(links)
	}
	c := s.yourls(s.key)
	wantSame(t, "the totals", c.call("action=db-stats", http.StatusOK).DBStats, yourlsTotals{Links: most})
	s.create(aliased("one-more"))
	got := c.send("action=stats&limit=11&filter=last", http.StatusOK).body
	wantText(t, "the answer", got, `"total_links":20000`, `"capped":"only the newest 20000`)
	if ninth := strings.Index(got, "link_9"); ninth < 0 || ninth > strings.Index(got, "link_10") {
		t.Errorf("the links are out of order in %s", got)
	}
}

func TestYOURLSIsOnTheMainPortUnderTheBasePath(t *testing.T) {
	t.Parallel()
	s := newServer(t, "--base-url", "https://s.example/s")
	s.basePath = "/s"
	s.start()
	query := "?action=version&signature=" + s.key
	s.main.get(yourlsAPI+query, http.StatusOK)
	s.wantStatus("yourls-api.php"+query, http.StatusNotFound)

	s.flags = append(s.flags, "--compat", "yourls")
	s.restart()
	for _, path := range []string{yourlsAPI, "yourls-api.php"} {
		s.main.get(path+query, http.StatusOK)
		s.public.get(path+query, http.StatusNotFound)
		s.main.want(request{method: http.MethodGet, target: "/" + path + query}, http.StatusNotFound)
	}
	s.main.get("yourls-api.php", http.StatusForbidden)
	scrape := s.main.request(http.MethodGet, "-/metrics")
	scrape.header.Set("Authorization", "Bearer "+s.key)
	wantText(t, "the metrics", s.main.want(scrape, http.StatusOK).body, `duan_api_seconds_count{code="403"} 1`)
}

func TestNpmsYOURLSClientWorks(t *testing.T) {
	t.Parallel()
	project := newNodeProject(t, "yourls")
	s := startServer(t, "--compat", "yourls")
	got := decodeLines[yourlsAnswer](t, project.runScript("yourls.cjs", s.main.address, s.key))
	if len(got) != 5 {
		t.Fatalf("the client printed %+v", got)
	}
	s.wantRedirect(got[0].URL.Keyword, example("plain"))
	wantSame(t, "the vanity URL", got[1].ShortURL, s.get("vanity").ShortURL)
	wantSame(t, "its destination", got[2].LongURL, example("vanity"))
	wantSame(t, "its statistics' link", got[3].Link.URL, example("vanity"))
	wantSame(t, "the totals", got[4].DBStats, yourlsTotals{Links: 2})
}
