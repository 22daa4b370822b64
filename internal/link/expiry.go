package link

import (
	"math"
	"strconv"
	"strings"
	"time"
)

var lengths = map[byte]time.Duration{'s': time.Second, 'm': time.Minute, 'h': time.Hour, 'd': 24 * time.Hour, 'w': 7 * 24 * time.Hour}

// ParseLength reads a length of time such as 90m, 12h, 7d or 2w.
func ParseLength(text string) (time.Duration, bool) {
	if text == "" {
		return 0, false
	}
	unit, known := lengths[text[len(text)-1]]
	n, err := strconv.ParseInt(text[:len(text)-1], 10, 64)
	return time.Duration(n) * unit, known && err == nil && n > 0 && n < math.MaxInt64/int64(unit)
}

// ParseExpiry reads an expiry as people type it: a length from now, a time, or a
// date, which lasts to its end. What names no zone is in now's. "" and "never"
// give the zero time.
func ParseExpiry(text string, now time.Time) (time.Time, error) {
	text = strings.TrimSpace(text)
	if text == "" || text == "never" {
		return time.Time{}, nil
	}
	if length, ok := ParseLength(text); ok {
		return now.Add(length).Truncate(time.Second), nil
	}
	if date, err := time.ParseInLocation(time.DateOnly, text, now.Location()); err == nil {
		return date.AddDate(0, 0, 1), nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if t, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), now.Location()); err == nil {
			return t, nil
		}
	}
	return time.Time{}, errBadExpiry.New(text).In("expiresAt")
}

// ParseStart is ParseExpiry for a start: a date means its beginning. "" and "none"
// give the zero time.
func ParseStart(text string, now time.Time) (time.Time, error) {
	text = strings.TrimSpace(text)
	if text == "none" {
		return time.Time{}, nil
	}
	if date, err := time.ParseInLocation(time.DateOnly, text, now.Location()); err == nil {
		return date, nil
	}
	start, err := ParseExpiry(text, now)
	if err != nil || text == "never" {
		return time.Time{}, errBadStart.New(text).In("startsAt")
	}
	return start, nil
}
