package layout

import (
	"slices"
	"strings"
	"unicode"

	"duan/internal/files/parse"
	"duan/internal/lib/fault"
	"duan/internal/lib/sheet"
)

// HeaderHints are what the user's options say about the header.
type HeaderHints struct {
	Header, NoHeader bool
	// Template is set if the links are built from a template, and BareTemplate if that names nothing.
	Template, BareTemplate bool
}

// headerSearch looks for the header among a sheet's first rows that are not empty.
type headerSearch struct {
	rows []*sheet.Row
	// wanted is the headings that the user has named.
	wanted  []string
	options *HeaderHints
	// widest is the most cells that any row has filled.
	widest int
	// before is the rows above the first URL, since a header comes before that.
	before []*sheet.Row
}

func filled(row *sheet.Row) (n int) {
	for _, c := range row.Cells {
		if c.Text != "" {
			n++
		}
	}
	return n
}

// FindHeader returns the header, or an empty row if there is none, and a note if
// that was a guess. names is how the user has referred to columns.
func FindHeader(rows []*sheet.Row, names []string, options *HeaderHints) (*sheet.Row, fault.Note, error) {
	if options.NoHeader {
		return new(sheet.Row), fault.Note{}, nil
	}
	s := newHeaderSearch(rows, names, options)
	named, isWanted := s.byHeadings()
	// Without URLs to show where the data starts, a customer's cell may say "Website".
	if named != nil && (isWanted || !options.Template) {
		return named, fault.Note{}, nil
	}
	return s.byContrast()
}

// GuessHeader is FindHeader for a preview. It takes no hint from a template or from the names
// of columns, so that the header stays put while the user chooses those, and it never fails.
func GuessHeader(rows []*sheet.Row, hints HeaderHints) (*sheet.Row, fault.Note) {
	if hints.NoHeader {
		return new(sheet.Row), fault.Note{}
	}
	search := newHeaderSearch(rows, nil, &HeaderHints{Header: hints.Header})
	hasURLs := len(search.before) < len(rows)
	if named, _ := search.byHeadings(); named != nil && hasURLs {
		return named, fault.Note{}
	}
	header, doubt, _ := search.byContrast() // it fails only under a template
	return header, doubt
}

func newHeaderSearch(rows []*sheet.Row, names []string, options *HeaderHints) *headerSearch {
	s := &headerSearch{rows: rows, options: options, before: rows}
	// A letter or number names a place, and any row could hold it by chance.
	s.wanted = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return placeOf(name) >= 0 })
	for _, row := range rows {
		s.widest = max(s.widest, filled(row))
	}
	// A title may hold a URL too, but it stands alone in its row.
	firstURL := slices.IndexFunc(rows, func(r *sheet.Row) bool { return r.HasURL() && (filled(r) > 1 || s.widest == 1) })
	if firstURL >= 0 {
		s.before = rows[:firstURL]
	}
	return s
}

// byHeadings returns the row with the most known headings, or nil, and whether
// the user has named one of them.
func (s *headerSearch) byHeadings() (best *sheet.Row, isWanted bool) {
	bestScore := 0
	for _, row := range s.before {
		score, hasWanted := 0, false
		for _, c := range row.Cells {
			if slices.ContainsFunc(s.wanted, func(name string) bool { return parse.HeadingKey(name) == parse.HeadingKey(c.Text) }) {
				score += 4
				hasWanted = true
			} else if FieldOf(c.Text) != "" && !sheet.MayBeURL(c.Text) {
				score += 2
			}
		}
		if score > 0 && filled(row) > 1 {
			score++ // a title such as "Links" stands alone
		}
		nearerToURLs := score > 0 && s.widest == 1 && len(s.before) < len(s.rows)
		if score > bestScore || score == bestScore && nearerToURLs {
			best, bestScore, isWanted = row, score, hasWanted
		}
	}
	if bestScore == 2 && s.widest > 1 && s.candidate() >= 0 {
		return nil, false // it was only a title
	}
	return best, isWanted
}

// candidate returns the place of the one row that could be a header, or -1.
func (s *headerSearch) candidate() int {
	if s.widest == 1 && len(s.before) < len(s.rows) {
		return len(s.before) - 1
	}
	first := slices.IndexFunc(s.before, func(r *sheet.Row) bool { return s.widest == 1 || filled(r) > max(1, s.widest/2) })
	// A title of several cells is followed by a fuller row of headings.
	for first >= 0 && first+1 < len(s.before) && filled(s.rows[first+1]) > filled(s.rows[first]) {
		if s.signsOf(first+1) != (signs{header: true}) {
			break
		}
		first++
	}
	return first
}

// byContrast decides by how the candidate differs from the rows below it.
func (s *headerSearch) byContrast() (*sheet.Row, fault.Note, error) {
	none := new(sheet.Row)
	at := s.candidate()
	if s.options.Header {
		return s.rows[max(at, 0)], fault.Note{}, nil
	}
	if at < 0 {
		return none, fault.Note{}, nil
	}
	row := s.rows[at]
	hasTemplate := s.options.Template
	switch seen := s.signsOf(at); {
	case seen.data && !seen.header:
		return none, fault.Note{}, nil
	case seen.header && !seen.data, len(s.wanted) > 0:
		return row, noteHeaderGuessed.New(row.Number), nil
	case !hasTemplate && s.widest > 1 && allWords(row):
		return row, noteHeaderGuessed.New(row.Number), nil
	case !hasTemplate, s.widest == 1 && !seen.header && !s.options.BareTemplate:
		// At worst, a heading fails as a row or gets a link that is never sent.
		return none, noteNoHeaderGuessed.New(row.Number), nil
	}
	return nil, fault.Note{}, MissingColumn{Err: errAmbiguousHeader.New(row.Number)}
}

func allWords(row *sheet.Row) bool {
	return !slices.ContainsFunc(row.Cells, func(c sheet.Cell) bool {
		return strings.ContainsAny(c.Text, ":/@") || sheet.MayBeURL(c.Text)
	})
}

// signs are what a row's cells suggest that it is.
type signs struct {
	header, data bool
}

// longNumber is the length from which a number is no heading, as a year can be.
const longNumber = 5

func (s *headerSearch) signsOf(at int) (seen signs) {
	for column, cell := range s.rows[at].Cells {
		own := shapeOf(cell)
		if own == shapeEmpty {
			continue
		}
		usual := usualShape(s.rows[at+1:], column)
		switch {
		case own == usual && own != shapeWords, own == shapeEmail, own == shapeNumber && len(cell.Text) >= longNumber:
			seen.data = true
		case own != shapeWords && own != shapeCode:
		case usual != shapeEmpty && usual != shapeWords, isUsualHeading(cell.Text):
			seen.header = true
		}
	}
	return seen
}

var otherHeadings = strings.Fields("id name firstname lastname fullname customer phone mobile email order " +
	"姓名 名字 客户 客戶 手机 手机号 手機 电话 電話 邮箱 编号 編號 订单号 訂單號")

func isUsualHeading(text string) bool {
	key := parse.HeadingKey(text)
	return bulkHeadings[key] != "" || slices.Contains(otherHeadings, key)
}

// shape is the sort of text that a cell holds.
type shape int

const (
	shapeEmpty shape = iota
	shapeWords
	// shapeCode has both letters and digits.
	shapeCode
	shapeNumber
	shapeEmail
	shapeURL
	shapes
)

func shapeOf(cell sheet.Cell) shape {
	text := cell.URL()
	switch {
	case text == "" || parse.IsPlaceholder(text):
		return shapeEmpty
	case strings.Contains(text, "@") && !strings.ContainsAny(text, "/ "):
		return shapeEmail
	case sheet.MayBeURL(text) || strings.Contains(text, "/") && strings.Contains(text, "."):
		return shapeURL
	case !strings.ContainsFunc(text, unicode.IsDigit):
		return shapeWords
	case strings.ContainsFunc(text, unicode.IsLetter):
		return shapeCode
	}
	return shapeNumber
}

// usualShape returns the shape that most filled cells of a column have, or shapeEmpty.
func usualShape(rows []*sheet.Row, column int) shape {
	var counts [shapes]int
	for _, row := range rows {
		counts[shapeOf(row.Cell(column))]++
	}
	cells := len(rows) - counts[shapeEmpty]
	for s := shapeWords; s < shapes; s++ {
		if 2*counts[s] > cells {
			return s
		}
	}
	return shapeEmpty
}

// IsNumeric reports whether most filled cells of a column are numbers.
func IsNumeric(rows []*sheet.Row, column int) bool { return usualShape(rows, column) == shapeNumber }
