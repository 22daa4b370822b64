package importer

import (
	"iter"
	"regexp"
	"strings"

	"duan/internal/files/layout"
	"duan/internal/files/parse"
	"duan/internal/lib/sheet"
	"duan/internal/link"
)

// A file with no header can list a short and a long address on each line: as two cells,
// or between spaces as in Netlify's _redirects and nginx's maps.

var (
	// notARedirect is a comment, or the frame of an nginx map.
	notARedirect = regexp.MustCompile(`^(#|map\s.*\{$|\{$|\}$)`)
	lineEnd      = regexp.MustCompile(`;?(\s+#.*)?$`)
	// shortAddress is a path, or a URL that has one.
	shortAddress = regexp.MustCompile(`^(~|/|(?i:https?://)?[^/\s.]+\.[^/\s]+/)\S*[^\s,;|]$`)
	// sourcePattern matches more addresses than one, or only some requests for one.
	sourcePattern = regexp.MustCompile(`^~|[*?]|/:`)
	// targetPattern is a placeholder of Netlify's or a variable of nginx's.
	targetPattern = regexp.MustCompile(`:splat|\$\{?(\d|args|is_args|query_string|request_uri|uri|host|scheme|arg_)`)
	statusWord    = regexp.MustCompile(`^\d{3}!?$`)
)

// pair is one line of such a file.
type pair struct {
	line        string
	short, long sheet.Cell
	// words follow the addresses on a line that is split at spaces.
	words []string
}

// pairIn returns false for a row that is not meant as a link.
func pairIn(row *sheet.Row) (pair, bool) {
	first := row.Cell(0).Text
	if row.Width() == 0 || notARedirect.MatchString(first) {
		return pair{}, false
	}
	if row.Width() > 1 {
		return pair{line: first + " " + row.Cell(1).Text, short: row.Cell(0), long: row.Cell(1)}, true
	}
	p := pair{line: first}
	words := strings.Fields(lineEnd.ReplaceAllString(first, ""))
	if len(words) > 1 {
		p.short.Text, p.long.Text = strings.Trim(words[0], `"'`), strings.Trim(words[1], `"'`)
		p.words = words[2:]
	}
	return p, true
}

func (p pair) isLink() bool {
	return shortAddress.MatchString(p.short.URL()) && sheet.IsURL(p.long.URL())
}

// openPairs returns nil unless a file is such a list.
func openPairs(file sheet.File, o sheet.Options) (best sheet.Table) {
	atSpaces := o
	atSpaces.Separator = "none"
	most := 0
	for _, o := range []sheet.Options{o, atSpaces} {
		table, err := sheet.Open(file, o)
		if err != nil {
			continue
		}
		if links := countPairs(table); links > most {
			best, table, most = table, best, links
		}
		if table != nil {
			table.Close()
		}
	}
	return best
}

// countPairs returns how many of the first rows are links. It is 0 if the long address
// may come first, or if a first row of several cells may be a header that names limits.
func countPairs(table sheet.Table) (links int) {
	rows, _ := layout.Sample(table) // The caller has reported a file that cannot be read.
	var shortBytes, longBytes int
	for _, row := range rows {
		p, isMeant := pairIn(row)
		if isMeant && links == 0 && !p.isLink() && row.Width() > 1 && !shortAddress.MatchString(p.short.Text) {
			return 0
		}
		if !p.isLink() {
			continue
		}
		links++
		if sheet.MayBeURL(p.short.URL()) {
			shortBytes += len(p.short.URL())
			longBytes += len(p.long.URL())
		}
	}
	if shortBytes > longBytes {
		return 0
	}
	return links
}

func readPairs(table sheet.Table) iter.Seq2[*sourceLink, error] {
	return func(yield func(*sourceLink, error) bool) {
		for row, err := range table.Rows() {
			if err != nil {
				yield(nil, err)
				return
			}
			p, isMeant := pairIn(row)
			if !isMeant {
				continue
			}
			e := p.sourceLink()
			e.row, e.memory = row.Number, row.Memory()
			// A further cell could be a limit, or the rest of a URL that holds the separator.
			if row.Width() > 2 && e.err == nil {
				e.err = errRowWithoutHeader.New(row.Width())
			}
			if !yield(e, nil) {
				return
			}
		}
	}
}

func (p pair) sourceLink() *sourceLink {
	cells := map[layout.Field]sheet.Cell{layout.ShortURL: p.short, layout.URL: p.long}
	if strings.HasPrefix(p.short.URL(), "/") {
		cells = map[layout.Field]sheet.Cell{fieldPath: p.short, layout.URL: p.long}
	}
	words := p.words
	if len(words) > 0 && statusWord.MatchString(words[0]) && link.IsRedirect(parse.Number(words[0][:3])) {
		cells[fieldRedirect] = sheet.Cell{Text: words[0][:3]}
		words = words[1:]
	}
	isPattern := sourcePattern.MatchString(p.short.URL()) || targetPattern.MatchString(p.long.URL())
	switch {
	case isPattern, len(words) > 0 && shortAddress.MatchString(p.short.URL()):
		return &sourceLink{err: errLineIsPattern.New(p.line)}
	case !p.isLink():
		return &sourceLink{err: errLineNotALink.New(p.line)}
	}
	return &sourceLink{cells: cells}
}
