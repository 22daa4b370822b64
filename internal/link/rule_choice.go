package link

import (
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Slots is how finely visitors are divided for slices: into hundredths of a percent.
const Slots = 10_000

// Facts are what rules ask of a visit.
type Facts struct {
	System, Device, Browser, Country string
	// Language is a tag, in any case, or empty.
	Language string
	// Query is as it was sent, not decoded.
	Query string
	Time  time.Time
	// Slot is the visitor's place among all visitors, below Slots.
	Slot int
}

// Choose returns the first rule whose conditions all hold, or nil.
func (rules Rules) Choose(facts *Facts) *Rule {
	end := 0
	for i := range rules {
		rule := &rules[i]
		start := end
		end += rule.slots()
		inSlice := rule.Percent == nil || start <= facts.Slot && facts.Slot < end
		if inSlice && rule.holds(facts) {
			return rule
		}
	}
	return nil
}

// slots returns the size of the rule's slice, or 0.
func (r *Rule) slots() int {
	if r.Percent == nil {
		return 0
	}
	return int(math.Round(*r.Percent * Slots / 100))
}

// holds tests all conditions but the slice.
func (r *Rule) holds(facts *Facts) bool {
	return allows(r.Systems, facts.System) &&
		allows(r.Devices, facts.Device) &&
		allows(r.Browsers, facts.Browser) &&
		allows(r.Countries, facts.Country) &&
		allowsLanguage(r.Languages, facts.Language) &&
		(r.From.IsZero() || !facts.Time.Before(r.From)) &&
		(r.Until.IsZero() || facts.Time.Before(r.Until)) &&
		(len(r.Query) == 0 || r.Query.isIn(facts.Query))
}

func allows(names []string, name string) bool {
	for _, allowed := range names {
		if len(allowed) == len(name) && strings.EqualFold(allowed, name) {
			return true
		}
	}
	return len(names) == 0
}

func allowsLanguage(tags []string, tag string) bool {
	for _, allowed := range tags {
		if coversLanguage(allowed, tag) {
			return true
		}
	}
	return len(tags) == 0
}

// hasOtherScript reports whether broad is a region's Chinese, and narrow names the script
// that is not that region's. People write zh-HK to mean Traditional, which zh-Hans-HK is not.
func hasOtherScript(broad, narrow string) bool {
	prefix := narrow[:min(len(narrow), len("zh-Hans"))]
	switch broad {
	case "zh-TW", "zh-HK", "zh-MO":
		return strings.EqualFold(prefix, "zh-Hans")
	case "zh-CN", "zh-SG":
		return strings.EqualFold(prefix, "zh-Hant")
	}
	return false
}

// coversLanguage reports whether narrow is in broad's language, and has its further
// parts too. So zh covers zh-TW, which covers zh-Hant-TW.
func coversLanguage(broad, narrow string) bool {
	if hasOtherScript(broad, narrow) {
		return false
	}
	want, broad, _ := strings.Cut(broad, "-")
	have, narrow, _ := strings.Cut(narrow, "-")
	if !strings.EqualFold(want, have) {
		return false
	}
	for broad != "" && narrow != "" {
		want, rest, _ := strings.Cut(broad, "-")
		have, narrow, _ = strings.Cut(narrow, "-")
		if strings.EqualFold(want, have) {
			broad = rest
		}
	}
	return broad == ""
}

// FirstLanguage returns the tag that an Accept-Language header prefers, or "".
func FirstLanguage(header string) string {
	const maxHeader = 200
	first, best := "", 0.0
	for item := range strings.SplitSeq(header[:min(len(header), maxHeader)], ",") {
		tag, weight, weighted := strings.Cut(item, ";")
		if tag = strings.TrimSpace(tag); tag == "" {
			continue
		}
		if !weighted {
			return tag
		}
		_, weight, _ = strings.Cut(weight, "=")
		quality, _ := strconv.ParseFloat(strings.TrimSpace(weight), 64) // 0 if it is no number
		if quality >= 1 {
			return tag
		}
		if quality > best {
			first, best = tag, quality
		}
	}
	return first
}

func (q Query) isIn(rawQuery string) bool {
	if rawQuery == "" {
		return false
	}
	for name, value := range q {
		if !hasPair(rawQuery, name, value) {
			return false
		}
	}
	return true
}

func hasPair(rawQuery, name, value string) bool {
	for pair := range strings.SplitSeq(rawQuery, "&") {
		rawName, rawValue, _ := strings.Cut(pair, "=")
		if decodesTo(rawName, name) && decodesTo(rawValue, value) {
			return true
		}
	}
	return false
}

// decodesTo takes text that cannot be decoded, such as 50%, as it is.
func decodesTo(raw, text string) bool {
	if decoded, err := url.QueryUnescape(raw); err == nil {
		return decoded == text
	}
	return raw == text
}

// Share is the part of some visitors that one rule takes.
type Share struct {
	// Rule is nil for those whom no rule takes.
	Rule  *Rule
	Slots int
}

// Shares returns what Choose gives over all slots, each rule once.
func (rules Rules) Shares(facts Facts) []Share {
	var shares []Share
	facts.Slot = 0
	take := func(slots int) {
		if slots == 0 {
			return
		}
		rule := rules.Choose(&facts)
		facts.Slot += slots
		if i := slices.IndexFunc(shares, func(s Share) bool { return s.Rule == rule }); i >= 0 {
			shares[i].Slots += slots
		} else {
			shares = append(shares, Share{Rule: rule, Slots: slots})
		}
	}
	for i := range rules {
		take(rules[i].slots())
	}
	take(Slots - facts.Slot)
	return shares
}
