package batch

import (
	"net/url"
	"strings"
	"time"

	"duan/internal/link"
	"duan/internal/service/links"
	"duan/internal/store"
	"duan/internal/store/audit"
)

// erasedText stands in the audit log for what was erased.
const erasedText = "(erased)"

// redactor takes erased links out of the audit log. Who did what, when and to
// which code stays.
type redactor struct {
	site  *link.Site
	links map[link.Ref]bool
	// destinations are in the form that withoutScheme gives.
	destinations map[string]bool
	// editedSince is when the oldest of the links that have been edited was made, if any has.
	editedSince time.Time
}

func newRedactor(site *link.Site, rows []*store.Row) *redactor {
	r := &redactor{site: site, links: make(map[link.Ref]bool), destinations: make(map[string]bool)}
	for _, row := range rows {
		r.links[row.Ref] = true
		if row.Version > 0 && !row.Erased && (r.editedSince.IsZero() || row.CreatedAt.Before(r.editedSince)) {
			r.editedSince = row.CreatedAt
		}
		for destination := range row.Destinations() {
			r.learn(destination)
			r.learn(links.Excerpt(destination))
		}
	}
	return r
}

// withoutScheme returns a URL as a ban names it.
func withoutScheme(text string) string {
	text = strings.TrimRight(text, ":;,")
	if _, rest, found := strings.Cut(text, "://"); found {
		return rest
	}
	return text
}

func (r *redactor) learn(destination string) {
	// A bare host tells of nobody, and the log must still say which hosts were banned.
	if name := withoutScheme(destination); strings.ContainsAny(name, "/?#:") {
		r.destinations[name] = true
	}
}

// redact must get entries newest first. An entry about a link tells which
// destinations it had before, and older entries may name those.
func (r *redactor) redact(entry *audit.Entry) {
	if entry.Detail == "" || entry.Action == eraseAction || !r.isErased(entry.Target) {
		entry.Target = r.withoutDestinations(entry.Target)
		entry.Detail = r.withoutDestinations(entry.Detail)
		if r.mayHaveRepointed(entry) {
			entry.Detail = withoutPaths(entry.Detail)
		}
		return
	}
	if strings.HasPrefix(entry.Action, "link") {
		for word := range strings.FieldsSeq(entry.Detail) {
			r.learn(word)
		}
	}
	entry.Detail = erasedText
}

// mayHaveRepointed reports whether an entry is that of a run which may have given one of the
// links a destination. Such an entry does not list its links, and a link does not keep the
// destinations that it has had.
func (r *redactor) mayHaveRepointed(entry *audit.Entry) bool {
	const clockSlack = 24 * time.Hour
	isRun := entry.Action == editAction && !strings.Contains(entry.Target, "://")
	return isRun && !r.editedSince.IsZero() && entry.Time.After(r.editedSince.Add(-clockSlack))
}

// withoutPaths cuts each URL in a run's changes down to its host.
func withoutPaths(detail string) string {
	filters, changes, found := strings.Cut(detail, "; set ")
	if !found {
		return detail
	}
	words := strings.Split(changes, " ")
	for i, word := range words {
		parts := link.SplitURL(word)
		switch {
		case parts.Rest == "" || parts.Rest == "/":
		case link.IsWeb(word):
			words[i] = strings.TrimSuffix(word, parts.Rest) + "/" + erasedText
		default:
			words[i] = parts.Scheme + ":" + erasedText
		}
	}
	return filters + "; set " + strings.Join(words, " ")
}

func (r *redactor) withoutDestinations(text string) string {
	words := strings.Split(text, " ")
	for i, word := range words {
		if r.destinations[withoutScheme(word)] {
			words[i] = erasedText
		}
	}
	return strings.Join(words, " ")
}

// isErased reports whether a target is the short URL of one of the links.
func (r *redactor) isErased(target string) bool {
	if !strings.Contains(target, "://") {
		return false
	}
	if ref, own := r.site.Parse(target); own {
		return r.links[ref]
	}
	// The base URL has changed since, so any end of the path may be the code.
	path, err := url.PathUnescape(link.SplitURL(target).Rest)
	for more := err == nil; more; {
		_, path, more = strings.Cut(path, "/")
		if r.links[link.Ref{Code: path}] {
			return true
		}
	}
	return false
}
