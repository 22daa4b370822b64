package link

import (
	"strconv"
	"strings"
	"time"
)

const maxRate = 1_000_000_000

// Rate is a number of events in a second, minute or hour, written like "100/s".
// The zero Rate is no limit.
type Rate struct {
	Count int
	Per   time.Duration
}

var rateUnits = map[string]time.Duration{"s": time.Second, "m": time.Minute, "h": time.Hour}

// ParseRate reads "100/s", "10/m" or "5/h". "" and "none" are no limit.
func ParseRate(text string) (Rate, error) {
	if text == "" || text == "none" {
		return Rate{}, nil
	}
	number, unit, _ := strings.Cut(text, "/")
	count, err := strconv.Atoi(number)
	per, known := rateUnits[unit]
	if err != nil || !known || count < 1 || count > maxRate {
		return Rate{}, errBadRate.New(text)
	}
	return Rate{Count: count, Per: per}, nil
}

// IsZero reports whether r is no limit.
func (r Rate) IsZero() bool { return r.Count == 0 }

func (r Rate) String() string {
	if r.IsZero() {
		return ""
	}
	for unit, per := range rateUnits {
		if per == r.Per {
			return strconv.Itoa(r.Count) + "/" + unit
		}
	}
	return ""
}

// MarshalText implements encoding.TextMarshaler.
func (r Rate) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (r *Rate) UnmarshalText(text []byte) (err error) {
	*r, err = ParseRate(string(text))
	return err
}
