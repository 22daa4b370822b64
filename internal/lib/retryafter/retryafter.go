// Package retryafter reads HTTP's Retry-After header.
package retryafter

import (
	"net/http"
	"strconv"
	"time"
)

// Parse returns how long an answer asks its client to wait, in seconds or until a date.
// It returns 0 if the header is missing or malformed, or the date has passed.
func Parse(header http.Header, now time.Time) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(value); err == nil {
		return max(0, date.Sub(now))
	}
	return 0
}
