package link

import "strings"

// MaxLandingURL bounds each address of a Landing, since nodes hold every domain in memory.
const MaxLandingURL = 2000

// Landing is where a domain sends the visits that no link answers.
type Landing struct {
	HomeURL     string `json:"homeURL,omitempty" doc:"Where / leads. By default, as on the default domain."`
	NotFoundURL string `json:"notFoundURL,omitempty" doc:"Where unknown codes lead. By default, as on the default domain."`
}

// CleanLandingURL is CleanURL for an address of a domain's Landing, which must not
// be a short URL. The domain need not have been added yet.
func (s *Site) CleanLandingURL(domain, input string, allowed Schemes) (string, error) {
	clean, err := CleanURL(input, allowed)
	if err != nil {
		return "", err
	}
	if len(clean) > MaxLandingURL {
		return "", errLandingTooLong.New(MaxLandingURL)
	}
	if code, ours := s.codeAt(domain, clean); ours && code != "" && !Reserved(code) {
		return "", errLandingIsShort.New()
	}
	return clean, nil
}

// CleanHomeURL is CleanLandingURL for a HomeURL, which must not be one of our roots either.
func (s *Site) CleanHomeURL(domain, input string, allowed Schemes) (string, error) {
	clean, err := s.CleanLandingURL(domain, input, allowed)
	if err != nil {
		return "", err
	}
	if code, ours := s.codeAt(domain, clean); ours && code == "" {
		return "", errHomeIsRoot.New()
	}
	return clean, nil
}

// codeAt returns what follows the base path in a clean URL, and whether the URL lies
// under that path on one of our domains, or on the given one.
func (s *Site) codeAt(domain, clean string) (code string, ours bool) {
	at := AddressOf(clean)
	if _, known := s.Lookup(at.Host); !known && at.Host != s.HostOf(domain) {
		return "", false
	}
	if at.Port != usualPort(s.port) {
		return "", false
	}
	if s.IsRoot(at.Path) {
		return "", true
	}
	code, ours = strings.CutPrefix(at.Path, s.path+"/")
	return Unescape(code), ours
}

// IsRoot reports whether a path is the base path, with or without a slash after it.
func (s *Site) IsRoot(path string) bool { return strings.TrimSuffix(path, "/") == s.path }

// Address is where a request goes, in a form that can be compared.
type Address struct {
	// Port is empty for the usual ports of HTTP and HTTPS.
	Host, Port, Path string
}

// AddressOf returns the address that a browser asks for, given a clean URL.
func AddressOf(clean string) Address {
	parts := SplitURL(clean)
	path := parts.Rest
	if end := strings.IndexAny(path, "?#"); end >= 0 {
		path = path[:end]
	}
	return newAddress(parts.Host, parts.Port, path)
}

// VisitedAddress returns the address of a request, given its Host header.
func VisitedAddress(header, path string) Address {
	host, port, _ := cutPort(header)
	return newAddress(strings.ToLower(host), port, path)
}

func newAddress(host, port, path string) Address {
	if path == "" {
		path = "/"
	}
	return Address{Host: strings.TrimSuffix(host, "."), Port: usualPort(port), Path: path}
}
