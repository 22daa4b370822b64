package importer

import (
	"encoding/json"
	"regexp"
	"time"

	"duan/internal/files/layout"
	"duan/internal/lib/fault"
	"duan/internal/lib/sheet"
	"duan/internal/link"
)

// The fields that route a link, as duan's own exports have them.
const (
	fieldRules         layout.Field = "rules"
	fieldFallback      layout.Field = "fallbackURL"
	fieldEditable      layout.Field = "editable"
	fieldOpenInBrowser layout.Field = "openInBrowser"
	fieldCard          layout.Field = "card"
	fieldClickIDParam  layout.Field = "clickIDParam"
)

// routingFields are those, and the fields in which other shorteners keep their rules.
var routingFields = []layout.Field{
	fieldRules, fieldFallback, fieldEditable, fieldOpenInBrowser, fieldCard, fieldClickIDParam,
	fieldShlinkRules, fieldShlinkHasRules, fieldShlinkDevices, fieldIOS, fieldAndroid, fieldDubGeo, fieldDubTest, fieldDubTestEnd,
	fieldSplitURL, fieldSplitPercent,
}

// routing reads a link's rules, fallback and card. What cannot be read refuses a row of
// duan's own export. In another file the name may mean something else, so it gives a note.
func (c *converter) routing(e *sourceLink, r *link.Record) (notes []fault.Note, err error) {
	var unread []error
	r.ClickIDParam = e.text(fieldClickIDParam)
	if r.Rules, err = readJSONCell[link.Rules](e, fieldRules); err != nil {
		unread = append(unread, err)
	}
	if r.Card, err = readJSONCell[link.Card](e, fieldCard); err != nil {
		unread = append(unread, err)
	}
	if r.FallbackURL = e.cells[fieldFallback].URL(); r.FallbackURL != "" && !e.own() && !isDestination(r.FallbackURL) {
		unread = append(unread, errCellNotRouting.New(fieldFallback, r.FallbackURL))
		r.FallbackURL = ""
	}
	if e.own() && len(unread) > 0 {
		return nil, unread[0]
	}
	if len(r.Rules) == 0 && !e.own() {
		others := otherRules{sourceLink: e, converter: c}
		others.read()
		r.Rules = others.rules
		unread = append(unread, others.unread...)
	}
	if len(unread) > link.MaxRules {
		return nil, errRecordTooLong.New()
	}
	if err := r.Rules.CheckCount(); err != nil {
		return nil, err
	}
	for _, err := range unread {
		notes = append(notes, noteFieldLeftOut.New(fault.Explain(err)))
	}
	if has, _ := e.flag(fieldShlinkHasRules); has && e.text(fieldShlinkRules) == "" && len(r.Rules) == 0 {
		notes = append(notes, noteRulesNotInFile.New())
	}
	return notes, nil
}

// isDestination reports whether text is meant as one. The service decides whether it may be.
func isDestination(text string) bool { return sheet.MayBeURL(text) || appLink.MatchString(text) }

var appLink = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*:\S`)

// readJSONCell refuses a member that T lacks, since a rule without it would take more visitors.
func readJSONCell[T any](e *sourceLink, f layout.Field) (value T, err error) {
	var strict link.Optional[T]
	if text := e.text(f); text != "" && json.Unmarshal([]byte(text), &strict) != nil {
		return value, errCellNotRouting.New(f, text)
	}
	return strict.Value, nil
}

// settleRouting makes a record's routing go with its other settings, so that the link
// is not refused for what the program that wrote it allowed.
func (c *converter) settleRouting(r *link.Record) (notes []fault.Note) {
	start := r.StartsAt
	unusable := start.Year() < 1971 || start.Year() > 9000 || !r.ExpiresAt.IsZero() && !start.Before(r.ExpiresAt)
	switch {
	case !start.After(c.now) && (unusable || link.IsPermanent(r.Redirect)):
		r.StartsAt = time.Time{}
	case unusable:
		r.StartsAt, r.Disabled = time.Time{}, true
		notes = append(notes, noteNeverStarts.New(start.Format(time.RFC3339)))
	}
	if (r.Editable || r.IsRouted()) && link.IsPermanent(r.Redirect) {
		notes = append(notes, noteNoLongerPermanent.New(r.Redirect))
		r.Redirect = 0
	}
	return notes
}
