package shlink

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"duan/internal/link"
)

// parameters reads a call's parameters. It keeps the first mistake in err, so that a
// handler can read them all and then check once.
type parameters struct {
	values url.Values
	err    error
}

func readQuery(raw string) (*parameters, error) {
	sent, err := url.ParseQuery(raw)
	if err != nil {
		return nil, errBadQuery.New()
	}
	values := url.Values{}
	for name, list := range sent {
		// PHP's clients number a list's items, as in tags[0].
		if start, _, isList := strings.Cut(name, "["); isList {
			name = start + "[]"
		}
		values[name] = append(values[name], list...)
	}
	return &parameters{values: values}, nil
}

// allowOnly refuses other parameters, and a second value of one that is no list.
func (q *parameters) allowOnly(names string) error {
	allowed := strings.Fields(names)
	for _, name := range slices.Sorted(maps.Keys(q.values)) {
		if !slices.Contains(allowed, name) {
			return unknownField(name)
		}
		if len(q.values[name]) > 1 && !strings.HasSuffix(name, "[]") {
			return badValue(name, "given once")
		}
	}
	return nil
}

func (q *parameters) fail(err error) { q.err = cmp.Or(q.err, err) }

func (q *parameters) has(name string) bool { return q.values.Has(name) }

func (q *parameters) text(name string) string { return q.values.Get(name) }

// choice returns the first of choices if the parameter is left out.
func (q *parameters) choice(name string, choices ...string) string {
	value := cmp.Or(q.text(name), choices[0])
	if !slices.Contains(choices, value) {
		q.fail(badValue(name, strings.Join(choices, " or ")))
	}
	return value
}

// flag is true for a parameter that has no value.
func (q *parameters) flag(name string) bool {
	if q.text(name) == "" {
		return q.has(name)
	}
	value, err := strconv.ParseBool(q.text(name))
	if err != nil {
		q.fail(badValue(name, "true or false"))
	}
	return value
}

func (q *parameters) number(name string, usual int) int {
	if q.text(name) == "" {
		return usual
	}
	value, err := strconv.ParseInt(q.text(name), 10, 32)
	if err != nil {
		q.fail(badValue(name, "a whole number"))
	}
	return int(value)
}

func (q *parameters) tags(name string) []string {
	tags, err := link.CleanTags(q.values[name+"[]"])
	q.fail(err)
	return tags
}

// period returns startDate, and the first moment after endDate. Shlink counts in whole
// seconds, and includes both ends. A time that is left out is zero.
func (q *parameters) period() (from, until time.Time) {
	from, until = q.time("startDate"), q.time("endDate")
	if !until.IsZero() {
		until = until.Add(time.Second)
	}
	return from, until
}

func (q *parameters) time(name string) time.Time {
	if q.text(name) == "" {
		return time.Time{}
	}
	at, err := readTime(name, q.text(name))
	q.fail(err)
	return at.Truncate(time.Second)
}
