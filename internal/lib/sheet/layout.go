package sheet

import (
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// maxLinks bounds the hyperlinks of a sheet, since one can cover a whole range.
const maxLinks = 3_000_000

// layout is what excelize's streaming reader does not tell of a sheet.
type layout struct {
	// width is the number of columns up to the last that holds anything.
	width int
	// links is by row number.
	links map[int][]hyperlink
	count int
}

type hyperlink struct {
	column int
	// target is empty if a formula works it out.
	target string
}

// place follows the row and column in a sheet's XML, where a row or cell that
// names none comes after the one before.
type place struct {
	// row counts from 1 and column from 0.
	row, column int
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (p *place) enter(e xml.StartElement) {
	switch e.Name.Local {
	case "row":
		p.row, p.column = p.row+1, -1
		if n, err := strconv.Atoi(attribute(e, "r")); err == nil {
			p.row = n
		}
	case "c":
		p.column++
		if column, _, err := excelize.CellNameToCoordinates(attribute(e, "r")); err == nil {
			p.column = column - 1
		}
	}
}

var (
	linkFormula = regexp.MustCompile(`^(?i:HYPERLINK)\(\s*"((?:[^"]|"")*)"\s*[,;)]`)
	// labelledFormula has a quoted label, which is what its cell then shows.
	labelledFormula = regexp.MustCompile(`^(?i:HYPERLINK)\(.*,\s*"[^"]*"\s*\)$`)
)

// formulas finds hyperlinks in formulas. One that is filled down is written once,
// so this remembers its target under its index.
type formulas map[string]string

func (f formulas) target(text, index string) (target string, isLink bool) {
	if text == "" {
		target, isLink = f[index]
		return target, isLink
	}
	if match := linkFormula.FindStringSubmatch(text); match != nil {
		target = strings.ReplaceAll(match[1], `""`, `"`)
	} else if !labelledFormula.MatchString(text) {
		return "", false
	}
	if index != "" {
		f[index] = target
	}
	return target, true
}

func (w *workbook) readLayout() error {
	targets, err := w.relations(w.part)
	if err != nil {
		return err
	}
	r, err := w.open(w.part)
	if err != nil {
		return err
	}
	defer r.Close()
	w.links = make(map[int][]hyperlink)
	var at place
	var inData bool
	var formula strings.Builder
	shared, index := make(formulas), ""
	for decoder, within := xml.NewDecoder(r), ""; w.count <= maxLinks; {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		switch t := token.(type) {
		case xml.StartElement:
			within, inData = t.Name.Local, inData || t.Name.Local == "sheetData"
			if at.enter(t); at.row > excelize.TotalRows || at.column >= excelize.MaxColumns {
				return errors.New("it has too many rows or columns")
			}
			if inData && (within == "v" || within == "f" || within == "is") {
				w.width, index = max(w.width, at.column+1), attribute(t, "si")
			} else if target := targets[attribute(t, "id")]; within == "hyperlink" && target != "" {
				// Excel keeps a URL's fragment apart.
				w.linkRange(attribute(t, "ref"), strings.TrimSuffix(target+"#"+attribute(t, "location"), "#"), at.row)
			}
		case xml.CharData:
			if inData && within == "f" {
				formula.Write(t)
			}
		case xml.EndElement:
			if inData && within == "f" && at.column >= 0 {
				if target, isLink := shared.target(formula.String(), index); isLink {
					w.link(at, target)
				}
			}
			within, inData = "", inData && t.Name.Local != "sheetData"
			formula.Reset()
		}
	}
	return errors.New("it has too many hyperlinks")
}

func (l *layout) link(at place, target string) {
	l.links[at.row], l.width = append(l.links[at.row], hyperlink{at.column, target}), max(l.width, at.column+1)
	l.count++
}

func (l *layout) linkRange(cells, target string, lastRow int) {
	from, to, isRange := strings.Cut(cells, ":")
	if !isRange {
		to = from
	}
	left, top, errFrom := excelize.CellNameToCoordinates(from)
	right, bottom, errTo := excelize.CellNameToCoordinates(to)
	for row := top; row <= min(bottom, lastRow) && errFrom == nil && errTo == nil && l.count <= maxLinks; row++ {
		for column := left; column <= right; column++ {
			l.link(place{row, column - 1}, target)
		}
	}
}
