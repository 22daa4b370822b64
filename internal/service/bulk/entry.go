package bulk

import (
	"cmp"
	"encoding/csv"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"duan/internal/lib/fault"
	"duan/internal/lib/sheet"
	"duan/internal/link"
)

// The further fields of a file to import.
const (
	fieldCode         field = "code"
	fieldPath         field = "path"
	fieldShortURL     field = "short URL"
	fieldCustomURL    field = "custom short URL"
	fieldDomain       field = "domain"
	fieldCreated      field = "creation time"
	fieldClicks       field = "clicks"
	fieldDescription  field = "description"
	fieldStatus       field = "status"
	fieldOwner        field = "owner"
	fieldTeam         field = "team"
	fieldMaker        field = "maker"
	fieldRedirect     field = "redirect"
	fieldForwardQuery field = "forwardQuery"
	fieldDropQuery    field = "dropQuery"
	fieldFirstClick   field = "first click"
	fieldLastClick    field = "last click"
	fieldMaxVisits    field = "maxVisits"
	fieldUsedVisits   field = "usedVisits"
	fieldVisitRate    field = "visitRate"
	fieldHasPassword  field = "hasPassword"
	fieldPasswordHash field = "passwordHash"
	fieldDisabled     field = "disabled"
	fieldBanned       field = "banned"
	fieldDeleted      field = "deleted"
	fieldCampaign     field = "campaign"
	fieldMetadata     field = "metadata"
	// fieldExactCase is in duan's own exports alone, and so tells them apart.
	fieldExactCase field = "exactCase"
	// fieldFormulasMarked is set in a row whose cells csvsafe.Cell has written.
	fieldFormulasMarked field = "formulasMarked"
)

// importHeadings names fields in every format: CSV headings, JSON keys and SQL columns.
var importHeadings = func() headings {
	h := commonHeadings().with(fieldURL, "网址 網址").
		with(fieldCode, "code keyword address slug slashtag alias key backhalf 短码 短碼 别名 別名").
		with(fieldPath, "shortcode source").
		with(fieldShortURL, shortKeys+" link short").
		with(fieldCustomURL, "customlink custombitlink custombitlinks").
		with(fieldCreated, "createdat created datecreated creationdate dateadded timestamp 创建时间 建立時間").
		with(fieldClicks, "clicks totalclicks visits visitcount visitscount hits engagements 点击量 点击数 點擊數").
		with(fieldStatus, "状态 狀態").
		with(fieldHasPassword, "password").
		with(fieldURL, "defaultlongurl").
		with(fieldIOS, "apple iosurl iphone iphoneurl").
		with(fieldAndroid, "google androidurl").
		with(fieldForwardQuery, "redirectwithquery forwardparams forwardparameters").
		with(fieldDropQuery, "skipqs").
		with(fieldRedirect, "redirecttype").
		with(fieldFirstClick, "firstclick firstclickat").
		with(fieldLastClick, "lastclick lastclickat lastclicked").
		with(fieldFallback, "fallback expiredurl expirationurl 备用网址 備用網址")
	for _, f := range routingFields {
		h[headingKey(string(f))] = f
	}
	for _, f := range []field{
		fieldDomain, fieldDescription, fieldStatus, fieldOwner, fieldRedirect, fieldForwardQuery, fieldMaxVisits, fieldUsedVisits,
		fieldVisitRate, fieldHasPassword, fieldPasswordHash, fieldDisabled, fieldBanned, fieldDeleted, fieldExactCase,
		fieldFormulasMarked, fieldCampaign, fieldExternalID, fieldMetadata, fieldTeam, fieldMaker,
	} {
		h[headingKey(string(f))] = f
	}
	return h
}()

// entry is one link as a file has it, or the reason why it cannot be read.
type entry struct {
	row   int
	cells map[field]sheet.Cell
	// tags is set by formats that have lists.
	tags         []string
	restrictions []restriction
	// fromShlink is set if the file's form shows that Shlink wrote it.
	fromShlink bool
	// memory is the size of a table's row, all of which its cells keep in memory.
	memory int
	err    error
}

func (e *entry) customURLs() []string {
	urls := strings.FieldsFunc(e.text(fieldCustomURL), func(r rune) bool { return strings.ContainsRune(",;| ", r) })
	return urls[:min(len(urls), maxCustom+1)]
}

func (e *entry) text(f field) string { return e.cells[f].Text }

func (e *entry) own() bool {
	_, own := e.cells[fieldExactCase]
	return own
}

// flag reads a yes or a no. Any other word counts as a yes, and is not known.
func (e *entry) flag(f field) (set, known bool) { return readFlag(e.text(f)) }

func readFlag(text string) (set, known bool) {
	switch strings.ToLower(text) {
	case "", "0", "0.0", "false", "f", "no", "n", "否":
		return false, true
	case "1", "1.0", "true", "t", "yes", "y", "是":
		return true, true
	}
	return true, false
}

// flags refuses a word that it does not know, such as a spreadsheet's FALSCH,
// since a wrong guess could delete a link for good.
func (e *entry) flags(r *link.Record) error {
	r.HasPassword, _ = e.flag(fieldHasPassword) // the column may hold the password itself
	for _, f := range []struct {
		field
		into *bool
	}{
		{fieldForwardQuery, &r.ForwardQuery}, {fieldDisabled, &r.Disabled}, {fieldBanned, &r.Banned},
		{fieldDeleted, &r.Deleted}, {fieldExactCase, &r.ExactCase},
		{fieldEditable, &r.Editable}, {fieldOpenInBrowser, &r.OpenInBrowser},
	} {
		var known bool
		if *f.into, known = e.flag(f.field); !known {
			return errCellNotBoolean.New(f.field, e.text(f.field))
		}
	}
	if drops, _ := e.flag(fieldDropQuery); !drops && e.text(fieldDropQuery) != "" {
		r.ForwardQuery = true
	}
	return nil
}

var groupedNumber = regexp.MustCompile(`^\d{1,3}([,.'’ ]\d{3})+$`)

func (e *entry) count(f field) (int64, error) {
	n, isNumber := readCount(e.cells[f])
	if !isNumber {
		return 0, errCellNotNumber.New(f, e.text(f))
	}
	return n, nil
}

// readCount reads a whole number. Since it is whole, 1.234 and 1,234 are the same.
func readCount(cell sheet.Cell) (n int64, isNumber bool) {
	text := norm.NFKC.String(cmp.Or(cell.Value, cell.Text, "0"))
	if groupedNumber.MatchString(text) {
		text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' }), "")
	} else if n, err := strconv.ParseFloat(text, 64); err == nil && strings.ContainsAny(text, "eE") {
		text = strconv.FormatFloat(n, 'f', -1, 64)
	} else if whole, fraction, _ := strings.Cut(strings.Replace(text, ",", ".", 1), "."); strings.Trim(fraction, "0") == "" {
		text = whole
	}
	n, err := strconv.ParseInt(text, 10, 64)
	return n, err == nil && n >= 0
}

// converter turns entries into records.
type converter struct {
	dates *dates
	now   time.Time
	// basePath is ours, which a short URL's path loses if it starts with it.
	basePath string
}

// codeOf returns the code in a short URL or a path.
func (c *converter) codeOf(text string, isURL bool) string {
	if _, rest, found := strings.Cut(text, "://"); found {
		text, isURL = rest, true
	}
	if host, path, found := strings.Cut(text, "/"); isURL && (found || strings.Contains(host, ".")) {
		text = path
	}
	text, _, _ = strings.Cut(text, "?")
	text = strings.Trim(strings.TrimPrefix("/"+strings.TrimPrefix(text, "/"), c.basePath+"/"), "/")
	if decoded, err := url.PathUnescape(text); err == nil {
		return decoded
	}
	return text
}

// code refuses a code that its short URL contradicts, as when a spreadsheet has
// made 7 of 007.
func (c *converter) code(e *entry, shortURL string) (string, error) {
	code, inURL := cmp.Or(e.text(fieldCode), c.codeOf(e.text(fieldPath), false)), c.codeOf(shortURL, true)
	if code != "" && inURL != "" && !strings.HasSuffix("/"+inURL, "/"+code) && !strings.HasSuffix("/"+code, "/"+inURL) {
		return "", errCodeDiffersFromURL.New(code, inURL)
	}
	return cmp.Or(code, inURL), nil
}

// records returns an entry's link, one for each further short URL that it has,
// and what could not be carried over.
func (c *converter) records(e *entry) (records []link.Record, notes []fault.Note, err error) {
	if err := cmp.Or(e.err, checkHyperlink(e.cells[fieldURL]), checkHyperlink(e.cells[fieldShortURL])); err != nil {
		return nil, nil, err
	}
	r := link.Record{
		ShortURL: e.cells[fieldShortURL].URL(), LongURL: e.cells[fieldURL].URL(), Channel: e.text(fieldChannel),
		PasswordHash: e.text(fieldPasswordHash),
		Settings: link.Settings{
			Title:     cmp.Or(e.text(fieldTitle), e.text(fieldDescription)),
			Tags:      e.tags,
			VisitRate: e.text(fieldVisitRate),
		},
	}
	if !e.own() { // duan's own export is restored exactly.
		if err := checkOneURL(r.LongURL); err != nil {
			return nil, nil, err
		}
	}
	if err := e.flags(&r); err != nil {
		return nil, nil, err
	}
	if r.Code, err = c.code(e, r.ShortURL); err != nil {
		return nil, nil, err
	}
	if e.own() {
		r.Domain, r.Owner = e.text(fieldDomain), e.text(fieldOwner)
		r.Team, r.Maker = e.text(fieldTeam), e.text(fieldMaker)
	} else if r.ShortURL == "" && e.text(fieldDomain) != "" {
		r.ShortURL = e.text(fieldDomain) + "/"
	}
	if tags := e.text(fieldTags); tags != "" && e.own() {
		r.Tags, err = csv.NewReader(strings.NewReader(tags)).Read()
	}
	if r.Tags == nil || err != nil {
		r.Tags = splitTags(e.text(fieldTags))
	}
	// One too many is enough for the service to say that it has dropped some.
	r.Tags = firstTags(r.Tags, link.MaxTags+1)
	unrouted, err := c.routing(e, &r)
	if err != nil {
		return nil, nil, err
	}
	if e.fromShlink {
		notWeb := func(rule link.Rule) bool { return !sheet.IsURL(rule.LongURL) }
		allWeb := sheet.IsURL(r.LongURL) && !slices.ContainsFunc(r.Rules, notWeb)
		r.ForwardQuery = (r.ForwardQuery || e.text(fieldForwardQuery) == "") && allWeb
	}
	if notes, err = c.limits(e, &r); err != nil {
		return nil, nil, err
	}
	history, err := c.history(e, &r)
	if err != nil {
		return nil, nil, err
	}
	notes = slices.Concat(notes, history, e.callerFields(&r), unrouted)
	if r.Code != "" || e.text(fieldCustomURL) == "" {
		records, r.Clicks = append(records, r), 0
	}
	for _, custom := range e.customURLs() {
		if len(records) == maxCustom {
			return nil, nil, errTooManyShortURLs.New(maxCustom)
		}
		r.ShortURL, r.Code = custom, c.codeOf(custom, true)
		records, r.Clicks = append(records, r), 0
	}
	return records, notes, nil
}

// limits never lets a link through without a limit that it had.
func (c *converter) limits(e *entry, r *link.Record) (notes []fault.Note, err error) {
	if r.ExpiresAt, err = c.expiry(e.cells[fieldExpires]); err != nil {
		return nil, err
	}
	if r.MaxVisits, err = e.count(fieldMaxVisits); err != nil {
		return nil, err
	}
	if r.UsedVisits, err = e.count(fieldUsedVisits); err != nil {
		return nil, err
	}
	if status, _ := e.count(fieldRedirect); link.IsRedirect(int(status)) {
		r.Redirect = int(status)
	}
	notes = append(notes, applyStatus(r, e.text(fieldStatus)))
	for _, rule := range e.restrictions {
		note, err := c.restrict(r, rule)
		if err != nil {
			return nil, err
		}
		notes = append(notes, note)
	}
	return slices.DeleteFunc(notes, fault.Note.IsZero), nil
}

// history lets a link through without its clicks or creation time, unless the
// clicks count against a limit.
func (c *converter) history(e *entry, r *link.Record) (notes []fault.Note, err error) {
	r.Clicks, err = e.count(fieldClicks)
	if r.MaxVisits > 0 && !e.own() && e.text(fieldUsedVisits) == "" {
		r.UsedVisits = r.Clicks
		if err != nil {
			return nil, err
		}
	}
	if err != nil {
		notes = append(notes, noteClicksLeftOut.New(fault.Explain(err)))
	}
	for _, f := range []struct {
		field
		into *time.Time
	}{{fieldFirstClick, &r.FirstClickAt}, {fieldLastClick, &r.LastClickAt}} {
		cell := e.cells[f.field]
		if cell.Text == "" || isNoDate(cell.Text) {
			continue
		}
		at, _, err := c.dates.read(cell)
		if err != nil || at.Year() < 1970 || at.Year() > 9000 {
			notes = append(notes, noteClickTimeLeftOut.New(cell.Text))
			continue
		}
		*f.into = at
	}
	created := e.cells[fieldCreated]
	if created.Text == "" {
		return notes, nil
	}
	r.CreatedAt, _, err = c.dates.read(created)
	if err != nil || r.CreatedAt.Year() < 1970 || r.CreatedAt.Year() > 9000 {
		r.CreatedAt = time.Time{}
		notes = append(notes, noteCreatedNow.New(created.Text))
	}
	return notes, nil
}
