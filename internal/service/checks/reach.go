package checks

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// A health check whose query has the service's id in ServiceParameter is answered with
// SameServiceHeader. The id is never given out, so strangers cannot tell which domains share a service.
const (
	ServiceParameter  = "service"
	SameServiceHeader = "Duan-Same-Service"
)

// checkBaseURL fetches the health check at the base URL, and follows no redirect.
func (s *Service) checkBaseURL(ctx context.Context) Check {
	base := strings.TrimSuffix(s.config.Site.URL(""), "/")
	if s.config.LacksBaseURL {
		return failed(noteBaseURLUnset.New(base))
	}
	// The random part keeps a cache from answering.
	query := url.Values{ServiceParameter: {s.config.ServiceID}, "fresh": {rand.Text()}}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, base+"/-/healthz?"+query.Encode(), nil)
	if err != nil {
		return failed(noteBaseURLSilent.New(base, err.Error()))
	}
	request.Close = true
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		// The outer error only repeats the URL, with the id in it.
		return failed(noteBaseURLSilent.New(base, errors.Unwrap(err).Error()))
	}
	defer response.Body.Close()
	if response.Header.Get(SameServiceHeader) != "" {
		return passed(noteBaseURLWorks.New(base))
	}
	if target, _, _ := strings.Cut(response.Header.Get("Location"), "?"); target != "" {
		return failed(noteBaseURLRedirects.New(base, strings.TrimSuffix(target, "/-/healthz")))
	}
	return failed(noteBaseURLOther.New(base, response.StatusCode))
}

// isLocal reports whether the short links work only on this machine.
func (s *Service) isLocal() bool {
	host := s.config.Site.HostOf("")
	address, _ := netip.ParseAddr(strings.Trim(host, "[]"))
	return !s.config.LacksBaseURL && (host == "localhost" || address.IsLoopback())
}

func (s *Service) checkProxy() Check {
	if proxy := s.config.Forwarders.Untrusted(); proxy.IsValid() {
		return failed(noteProxyUntrusted.New(proxy.String()))
	}
	return passed(noteProxyFine.New())
}
