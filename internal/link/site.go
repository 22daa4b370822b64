package link

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// Site is where short links live: the base URL, and any further domains, which
// share its scheme, port and path. It is safe for concurrent use.
type Site struct {
	scheme, host, port, path string
	// domains maps each further domain to itself, and count is how many there are.
	domains sync.Map
	count   atomic.Int64
}

// NewSite returns the site that a base URL describes.
func NewSite(baseURL string) (*Site, error) {
	if !strings.Contains(baseURL, "://") {
		return nil, errors.New("it must start with http:// or https://")
	}
	clean, err := CleanURL(baseURL, Schemes{"http", "https"})
	if err != nil {
		return nil, err
	}
	parts := SplitURL(clean)
	s := &Site{scheme: parts.Scheme, host: parts.Host, port: parts.Port, path: strings.TrimRight(parts.Rest, "/")}
	if strings.ContainsAny(s.path, `?#%{}\;"`) || strings.Contains(s.path+"/", "/./") || strings.Contains(s.path+"/", "/../") || strings.Contains(s.path, "//") {
		return nil, fmt.Errorf("%q is not a plain path such as /s", parts.Rest)
	}
	return s, nil
}

// AddDomains adds further domains, which are clean hosts.
func (s *Site) AddDomains(hosts ...string) {
	for _, host := range hosts {
		if _, had := s.domains.LoadOrStore(host, host); !had {
			s.count.Add(1)
		}
	}
}

// RemoveDomain removes a further domain.
func (s *Site) RemoveDomain(host string) {
	if _, had := s.domains.LoadAndDelete(host); had {
		s.count.Add(-1)
	}
}

// DomainCount returns how many further domains there are.
func (s *Site) DomainCount() int { return int(s.count.Load()) }

// Domains returns the further domains, in order.
func (s *Site) Domains() (hosts []string) {
	for host := range s.domains.Range {
		hosts = append(hosts, host.(string))
	}
	slices.Sort(hosts)
	return hosts
}

// Path returns the base path: empty, or like "/s".
func (s *Site) Path() string { return s.path }

// Secure reports whether short URLs use HTTPS.
func (s *Site) Secure() bool { return s.scheme == "https" }

// URL returns what a domain's short URLs start with, less the last slash.
func (s *Site) URL(domain string) string {
	host := s.HostOf(domain)
	if s.port != "" {
		host += ":" + s.port
	}
	return s.scheme + "://" + host + s.path
}

// HostOf returns a domain's host, which for the default one is the base URL's.
func (s *Site) HostOf(domain string) string {
	if domain == "" {
		return s.host
	}
	return domain
}

// ShortURL returns the address of a link.
func (s *Site) ShortURL(ref Ref) string { return s.URL(ref.Domain) + "/" + EscapeCode(ref.Code) }

// Lookup returns the domain that a clean host stands for, and whether the host
// is one of ours. The result shares no memory with host.
func (s *Site) Lookup(host string) (domain string, ours bool) {
	host = strings.TrimSuffix(host, ".")
	if stored, found := s.domains.Load(host); found {
		return stored.(string), true
	}
	return "", host == s.host
}

// DomainOf returns the domain that a Host header chooses. An unknown host means
// the default domain, unless it is one of ours with "www." before it.
func (s *Site) DomainOf(header string) string {
	if s.DomainCount() == 0 {
		return ""
	}
	host, _, _ := strings.Cut(header, ":")
	host = strings.ToLower(host)
	domain, ours := s.Lookup(host)
	if !ours {
		domain, _ = s.Lookup(strings.TrimPrefix(host, "www."))
	}
	return domain
}

// Domain returns the domain that a user named, which may be empty.
func (s *Site) Domain(name string) (string, error) {
	if domain, ours := s.Find(name); ours {
		return domain, nil
	}
	return "", errUnknownDomain.New(name).In("domain")
}

// Find is Domain for callers that need no error.
func (s *Site) Find(name string) (domain string, ours bool) {
	if name == "" {
		return "", true
	}
	host, err := CleanHost(name)
	if err != nil {
		return "", false
	}
	return s.Lookup(host)
}

// Parse returns the link that a clean URL names, if it is one of our short URLs.
func (s *Site) Parse(clean string) (Ref, bool) {
	parts := SplitURL(clean)
	domain, ours := s.Lookup(parts.Host)
	if !ours || usualPort(parts.Port) != usualPort(s.port) {
		return Ref{}, false
	}
	path := parts.Rest
	if end := strings.IndexAny(path, "?#"); end >= 0 {
		path = path[:end]
	}
	code, under := strings.CutPrefix(path, s.path+"/")
	if decoded, err := url.PathUnescape(code); err == nil {
		code = decoded
	}
	return Ref{Domain: domain, Code: code}, under && code != "" && !Reserved(code)
}

// usualPort treats the ports of HTTP and HTTPS as one, since a service is often
// reached on both.
func usualPort(port string) string {
	if port = strings.TrimLeft(port, "0"); port == "80" || port == "443" {
		return ""
	}
	return port
}
