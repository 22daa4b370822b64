// Package httpx is the HTTP that the API, the dashboard and visits have in common.
package httpx

import (
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"time"
)

// Origin returns who connected, and what they say of those behind them.
func Origin(r *http.Request) (peer netip.Addr, forwardedFor string) {
	address, _ := netip.ParseAddrPort(r.RemoteAddr)
	return address.Addr(), strings.Join(r.Header["X-Forwarded-For"], ",")
}

// BearerKey returns the key in the Authorization header, or "".
func BearerKey(r *http.Request) string {
	scheme, key, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(key)
}

// RetryAfter returns the header of that name: whole seconds, rounded up.
func RetryAfter(wait time.Duration) string {
	return strconv.FormatInt(int64((wait+time.Second-1)/time.Second), 10)
}
