package importer

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/lib/sheet"
	"duan/internal/link"
)

// Other shorteners have many names for what stops a link. A file may have several
// such columns. Each is applied, so the strictest wins.

// restrictionKind is how a column stops a link. The zero kind is none.
type restrictionKind int

const (
	stopsIfYes restrictionKind = iota + 1
	stopsIfNo
	// stopsIfFilled is a time such as deleted_at.
	stopsIfFilled
	// stopsIfItSaysSo is a column that may mean something else, as "state" may be a region.
	stopsIfItSaysSo
	stopsBefore
	stopsAfter
	stopsAfterVisits
	needsPassword
)

// The pieces of the headings below.
const (
	stoppedWords = `(disabled?|inactive|deactivated|paused|suspended|blocked|banned|deleted|removed|trashed|revoked)`
	timeWords    = `(at|on|date|time|datetime|timestamp|ts)(utc)?`
)

// restrictionHeadings match a heading's key. The first that does counts.
var restrictionHeadings = []struct {
	kind    restrictionKind
	pattern *regexp.Regexp
}{
	{stopsIfYes, regexp.MustCompile(`^((is|has|link)?(` + stoppedWords + `|expired)|(是否)?已?(禁用|停用|删除|刪除|过期|過期))$`)},
	{stopsIfNo, regexp.MustCompile(`^((is|link)?(active|activated|enabled?|valid|published|live)|(是否)?已?(启用|啟用|有效))$`)},
	{stopsIfFilled, regexp.MustCompile(`^` + stoppedWords + timeWords + `$`)},
	{stopsIfItSaysSo, regexp.MustCompile(`^((link)?state|visibility)$`)},
	{stopsBefore, regexp.MustCompile(`^((starts?|begins?|activates?|activation|publish)(` + timeWords + `)?|` +
		`(valid|active|available)(since|from)|notbefore|(开始|開始|生效)(时间|時間|日期))$`)},
	{stopsAfter, regexp.MustCompile(`^((link)?(expire[sd]?|expiry|expiration|ends?|deadline)(` + timeWords + `|utc)?|` +
		`(valid|active|available)(until|till|to|through|thru)|until|notafter|` +
		`ttl|timetolive|(auto)?(delete|destroy|disable)(at|on|after)|(结束|結束|截止|失效|過期|到期)(时间|時間|日期))$`)},
	{stopsAfterVisits, regexp.MustCompile(`^((max(imum)?|limit)(visit|click|hit|use|view)s?|` +
		`(visit|click|hit|use|view)s?(limit|max)|expir(y|ation)(visit|click|hit)s)$`)},
	{needsPassword, regexp.MustCompile(`^((is|has)?(password)?protected|(is)?(locked|secret|private)|passcode|passwd|pwd|` +
		`(secret|access)(key|code|token)|(访问|訪問)?(密码|密碼))$`)},
}

var stoppedState = regexp.MustCompile(`(?i)^(` + stoppedWords + `|expired|off|private)$`)

func restrictionOf(key string) restrictionKind {
	for _, heading := range restrictionHeadings {
		if heading.pattern.MatchString(key) {
			return heading.kind
		}
	}
	return 0
}

// restriction is what one such column says of a link.
type restriction struct {
	kind restrictionKind
	name string
	cell sheet.Cell
}

// restrict applies a restriction, and returns a note if that disables the link.
func (c *converter) restrict(r *link.Record, rule restriction) (note fault.Note, err error) {
	text := rule.cell.Text
	yes, isFlag := readFlag(text)
	switch rule.kind {
	case stopsIfYes, stopsIfNo:
		if !isFlag {
			return note, errRestrictionUnreadable.New(rule.name, text)
		}
		if yes == (rule.kind == stopsIfYes) {
			note = noteCellStops.New(rule.name, text)
		}
	case stopsIfFilled:
		if yes && !isNoDate(text) {
			note = noteCellStops.New(rule.name, text)
		}
	case stopsIfItSaysSo:
		if stoppedState.MatchString(text) {
			note = noteCellStops.New(rule.name, text)
		}
	case needsPassword:
		r.HasPassword = r.HasPassword || yes // the column may hold the password itself
	case stopsBefore:
		var start time.Time
		start, err = c.start(rule.cell)
		r.StartsAt = latest(r.StartsAt, start)
	case stopsAfter:
		var end time.Time
		end, err = c.expiry(rule.cell)
		r.ExpiresAt = earliest(r.ExpiresAt, end)
	case stopsAfterVisits:
		limit, isNumber := readCount(rule.cell)
		if !isNumber {
			return note, errRestrictionUnreadable.New(rule.name, text)
		}
		if limit > 0 && (r.MaxVisits == 0 || limit < r.MaxVisits) {
			r.MaxVisits = limit
		}
	}
	if err != nil {
		return note, errRestrictionUnreadable.New(rule.name, text)
	}
	r.Disabled = r.Disabled || !note.IsZero()
	return note, nil
}

// lacksUsedVisits reports whether a link has a limit on visits, and no count of them.
func (e *sourceLink) lacksUsedVisits() bool {
	if e.own() || e.text(fieldClicks) != "" || e.text(fieldUsedVisits) != "" {
		return false
	}
	isLimit := func(cell sheet.Cell) bool {
		limit, _ := readCount(cell)
		return limit > 0
	}
	return isLimit(e.cells[fieldMaxVisits]) || slices.ContainsFunc(e.restrictions, func(rule restriction) bool {
		return rule.kind == stopsAfterVisits && isLimit(rule.cell)
	})
}

// start reads a date as its beginning.
func (c *converter) start(cell sheet.Cell) (time.Time, error) {
	if isNoDate(cell.Text) {
		return time.Time{}, nil
	}
	start, _, err := c.dates.Read(cell)
	return start, err
}

// expiry is dates.expiry for a file that a program wrote.
func (c *converter) expiry(cell sheet.Cell) (time.Time, error) {
	if isNoDate(cell.Text) {
		return time.Time{}, nil
	}
	return c.dates.Expiry(cell)
}

// isNoDate reports whether text is the zero time of a database or a language.
func isNoDate(text string) bool {
	return text == "0" || strings.HasPrefix(text, "0000-00-00") || strings.HasPrefix(text, "0001-01-01")
}

// earliest takes the zero time for "never".
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// workingStatuses are the only ones that let a link in as it is.
var workingStatuses = strings.Fields("active enabled enable live published public ok on online normal valid " +
	"1 true yes 200 301 302 307 308 正常 启用 啟用 已启用 已啟用 有效")

// applyStatus returns a note if a link's status disables it.
func applyStatus(r *link.Record, status string) (note fault.Note) {
	switch status = strings.ToLower(status); {
	case status == "" || slices.Contains(workingStatuses, status):
	case status == "banned" || status == "blocked":
		r.Banned = true
	default:
		r.Disabled = true
		note = noteStatusStops.New(status)
	}
	return note
}
