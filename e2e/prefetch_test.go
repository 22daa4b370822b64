package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestAClickOnAPrefetchedLinkIsCounted(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	var made link
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		if r.URL.Path != "/" {
			fmt.Fprint(w, "<h1>Arrived</h1>")
			return
		}
		fmt.Fprintf(w, `<script type="speculationrules">{"prefetch":[{"urls":[%[1]q]}]}</script><a href=%[1]q>Go</a>`, made.ShortURL)
	}))
	defer site.Close()
	made = s.create(newLink{LongURL: site.URL + "/offer"})

	b := openTab(t, s)
	b.allow(site.URL)
	b.root = site.URL
	b.open("/")
	eventually(t, func() error {
		if s.metricValue(`duan_visits_total{status="412"}`) == 0 {
			return errors.New("no prefetch has been declined")
		}
		return nil
	})
	s.wantTotal(made.Code, total{})
	b.follow("a")
	b.await("h1", "Arrived")
	s.awaitTotal(made.Code, total{Clicks: 1})
}
