package httpx

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"unicode"

	"github.com/rs/cors"
)

// preflightSeconds is how long a browser may remember that a call is allowed.
const preflightSeconds = 600

var defaultPorts = map[string]string{"http": ":80", "https": ":443"}

// AllowOrigins lets the pages of some origins call api, without cookies.
// Each origin must have passed CheckOrigin.
func AllowOrigins(origins []string, api http.Handler) http.Handler {
	if len(origins) == 0 {
		return api // The library would take an empty list for every origin.
	}
	return cors.New(cors.Options{
		AllowedOrigins: origins,
		AllowedMethods: []string{
			http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete,
		},
		AllowedHeaders: []string{"Accept", "Authorization", "Content-Type", "Idempotency-Key", "X-Api-Key", "X-Requested-With"},
		ExposedHeaders: []string{"Content-Disposition", "Retry-After"},
		MaxAge:         preflightSeconds,
	}).Handler(api)
}

// CheckOrigin refuses what no browser would send as its Origin, and patterns.
// Any scheme will do, since extensions and apps have their own.
func CheckOrigin(origin string) error {
	if strings.Contains(origin, "*") {
		return fmt.Errorf("%q is a pattern; name each origin, such as https://app.example.com", origin)
	}
	parsed, err := url.Parse(origin)
	if err != nil || parsed.Scheme == "" || parsed.Hostname() == "" {
		return fmt.Errorf("%q is not an origin, such as https://app.example.com", origin)
	}
	if strings.ContainsFunc(parsed.Host, func(r rune) bool { return r > unicode.MaxASCII }) {
		return fmt.Errorf("%q is not what browsers send; write its host in Punycode (xn--...)", origin)
	}
	host := strings.TrimSuffix(parsed.Host, defaultPorts[parsed.Scheme])
	sent := parsed.Scheme + "://" + strings.TrimSuffix(host, ":")
	if !strings.EqualFold(origin, sent) {
		return fmt.Errorf("%q is not what browsers send; write %s", origin, sent)
	}
	return nil
}
