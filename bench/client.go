package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"

	"golang.org/x/sync/errgroup"
)

// visitors is how many links are checked at once.
const visitors = 16

// client sets servers up and checks them; wrk and streams make the load. It
// uses no proxy and follows no redirect.
var client = &http.Client{
	Transport:     transport,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	Timeout:       patience,
}

var transport = &http.Transport{MaxIdleConnsPerHost: visitors}

// call is a request and the status that it must get.
type call struct {
	method, url string
	header      http.Header
	body        []byte
	want        int
}

func (c call) do(ctx context.Context) (http.Header, []byte, error) {
	request, err := http.NewRequestWithContext(ctx, c.method, c.url, bytes.NewReader(c.body))
	if err != nil {
		return nil, nil, err
	}
	maps.Copy(request.Header, c.header)
	response, err := client.Do(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != c.want {
		err = fmt.Errorf("%s %s: got %s, want %d: %.300s", c.method, c.url, response.Status, c.want, body)
	}
	return response.Header, body, err
}

// visitAll checks that each link leads to its destination, which also fills the
// server's cache.
func visitAll(ctx context.Context, origin string, links []made) error {
	group, ctx := errgroup.WithContext(ctx)
	for first := range visitors {
		group.Go(func() error {
			visit := call{method: http.MethodGet, header: http.Header{"User-Agent": {userAgent(0)}}, want: http.StatusFound}
			for i := first; i < len(links); i += visitors {
				visit.url = origin + "/" + links[i].code
				header, _, err := visit.do(ctx)
				if err != nil {
					return err
				}
				if got, want := header.Get("Location"), destination(links[i].serial); got != want {
					return fmt.Errorf("%s leads to %q, want %q", visit.url, got, want)
				}
			}
			return nil
		})
	}
	return group.Wait()
}
