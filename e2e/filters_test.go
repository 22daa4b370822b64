package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"testing"
)

// reading returns the value of one series of the metrics.
func (s *server) reading(series string) int {
	s.t.Helper()
	match := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(series) + ` (\S+)$`).FindStringSubmatch(s.metrics())
	if match == nil {
		s.t.Fatalf("the metrics lack %s", series)
	}
	value, err := strconv.ParseFloat(match[1], 64)
	must(s.t, err)
	return int(value)
}

func (s *server) awaitFilters() {
	s.t.Helper()
	eventually(s.t, func() error {
		if s.reading("duan_filter_built") == 0 {
			return errors.New("the filters are not built")
		}
		return nil
	})
}

// storeLookups returns how many look-ups got past the filters during work.
func (s *server) storeLookups(work func()) int {
	const series = `duan_filter_lookups_total{by="store"}`
	before := s.reading(series)
	work()
	return s.reading(series) - before
}

func (s *server) visitUnknown(count int) {
	for i := range count {
		s.public.get(fmt.Sprintf("x%06d", i), http.StatusNotFound)
	}
}

func TestFiltersKeepUnknownCodesAndNewURLsOffTheStore(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	old := s.createAll(append(numberedLinks(0, 3000), newLink{LongURL: example("alias"), Alias: "Sale"}))
	s.restart()
	s.awaitFilters()
	if n := s.storeLookups(func() { s.visitUnknown(2000) }); n > 20 {
		t.Errorf("2,000 unknown codes made %d look-ups in the store", n)
	}
	if n := s.storeLookups(func() { s.createAll(numberedLinks(3000, 1000)) }); n > 10 {
		t.Errorf("1,000 new URLs made %d look-ups in the store", n)
	}
	checkAll(t, old[:100], s.public.follows)
	s.wantRedirect("SALE", example("alias"))
	s.wantReused(newLink{LongURL: old[0].LongURL}, old[0])
}

func TestLinksResolveWhenTheFiltersHaveNoRoom(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--filter-size", "1KB")
	s.awaitFilters()
	l := s.create(newLink{LongURL: example(1), Alias: "Sale"})
	s.wantRedirect("SALE", l.LongURL)
	s.wantReused(newLink{LongURL: example(1), Alias: "Sale"}, l)
	if n, size := s.storeLookups(func() { s.visitUnknown(10) }), s.reading("duan_filter_bytes"); n < 10 || size > 1000 {
		t.Errorf("10 unknown codes made %d look-ups in the store, with filters of %d bytes", n, size)
	}
}
