package sheet

import (
	"encoding/xml"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"time"
)

// A workbook holds a time as a number of days. To be shown as a time it needs a
// style, and a column that is wide enough, or else the cell shows "####".

const (
	// dateTimeFormat is the built-in format that shows a date and time in the reader's own manner.
	dateTimeFormat = 22
	timeWidth      = 18
)

// timeCells says how a workbook's new times are written.
type timeCells struct {
	// style is 0 if the workbook has no styles to add to. Its times are then text.
	style int
	// isNew is set if the style has to be added.
	isNew bool
	epoch time.Time
}

// epoch returns the time from which a workbook counts its days.
func (w *workbook) epoch() time.Time {
	if w.from1904 {
		return time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	return time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
}

func daysSince(epoch, at time.Time) string {
	const secondsADay = 24 * 60 * 60
	return strconv.FormatFloat(float64(at.Unix()-epoch.Unix())/secondsADay, 'f', -1, 64)
}

func isTime(a Addition) bool { return a.Kind == Time }

func (w *workbook) timeCellsFor(additions Additions) (timeCells, error) {
	if !slices.ContainsFunc(additions.Columns, isTime) {
		return timeCells{}, nil
	}
	cells := timeCells{epoch: w.epoch()}
	count := 0
	err := walkSidePart(w.find(stylesPart), func(n *node) error {
		style, found := n.starts("cellXfs", "xf")
		if !found {
			return nil
		}
		isPlain := attribute(style, "fontId")+attribute(style, "fillId")+attribute(style, "borderId") == "000"
		if isPlain && formatID(style) == dateTimeFormat {
			cells.style = count
		}
		count++
		return nil
	})
	if cells.style == 0 && count > 0 {
		cells.style = count
		cells.isNew = true
	}
	return cells, err
}

// number returns a time as days, and the attribute for its style, or else nothing.
func (c timeCells) number(text string) (value, style string) {
	at, err := time.Parse(time.DateTime, text)
	if err != nil || c.style == 0 {
		return "", ""
	}
	return daysSince(c.epoch, at), fmt.Sprintf(` s="%d"`, c.style)
}

// editStyles returns the editor that adds the style, or nil if none is needed.
func (c timeCells) editStyles() editor {
	if !c.isNew {
		return nil
	}
	return func(token xml.Token, text []byte) ([]byte, error) {
		if start, isStart := token.(xml.StartElement); isStart && start.Name.Local == "cellXfs" {
			return countAttribute.ReplaceAllLiteral(text, fmt.Appendf(nil, ` count="%d"`, c.style+1)), nil
		}
		if end, isEnd := token.(xml.EndElement); isEnd && end.Name.Local == "cellXfs" {
			const form = `<%sxf numFmtId="%d" fontId="0" fillId="0" borderId="0" applyNumberFormat="1"/>%s`
			return fmt.Appendf(nil, form, prefixOf(end.Name), dateTimeFormat, text), nil
		}
		return text, nil
	}
}

// columnWidths gives a run of columns the width of a time. A sheet lists its
// widths in ranges, which must be in order and must not overlap.
type columnWidths struct {
	// first and last count from 1.
	first, last int
	written     bool
}

// widenTimes has an editor also widen the appended columns, if they include times.
func widenTimes(additions Additions, width int, next editor) editor {
	if !slices.ContainsFunc(additions.Columns, func(a Addition) bool { return isTime(a) && a.At == Appended }) {
		return next
	}
	widths := &columnWidths{first: width + 1, last: width + len(additions.appended())}
	return func(token xml.Token, text []byte) ([]byte, error) {
		return next(token, widths.edit(token, text))
	}
}

func (c *columnWidths) edit(token xml.Token, text []byte) []byte {
	switch t := token.(type) {
	case xml.StartElement:
		if t.Name.Local == "col" {
			return c.around(t, text)
		}
		if t.Name.Local == "sheetData" && !c.written {
			return fmt.Appendf(nil, "<%[1]scols>%[2]s</%[1]scols>%[3]s", prefixOf(t.Name), c.once(t.Name), text)
		}
	case xml.EndElement:
		if t.Name.Local == "col" {
			return nil // around has closed it
		}
		if t.Name.Local == "cols" && len(text) > 0 {
			return append(c.once(t.Name), text...)
		}
	}
	return text
}

// once returns the new columns' range, the first time that it is called.
func (c *columnWidths) once(beside xml.Name) []byte {
	if c.written {
		return nil
	}
	c.written = true
	const form = `<%scol min="%d" max="%d" width="%d" customWidth="1"/>`
	return fmt.Appendf(nil, form, prefixOf(beside), c.first, c.last, timeWidth)
}

// rangeEdges finds a range's first and last column, and the end of its tag.
var rangeEdges = regexp.MustCompile(`\s(min|max)\s*=\s*("[^"]*"|'[^']*')|/?>$`)

// around returns what lies on either side of the new columns of one of the sheet's ranges.
func (c *columnWidths) around(e xml.StartElement, text []byte) (ranges []byte) {
	first, _ := strconv.Atoi(attribute(e, "min"))
	last, _ := strconv.Atoi(attribute(e, "max"))
	const form = `%s min="%d" max="%d"/>`
	start := rangeEdges.ReplaceAll(text, nil)
	if first < c.first {
		ranges = fmt.Appendf(ranges, form, start, first, min(last, c.first-1))
	}
	if last > c.last {
		ranges = append(ranges, c.once(e.Name)...)
		ranges = fmt.Appendf(ranges, form, start, max(first, c.last+1), last)
	}
	return ranges
}
