package sheet

import (
	"archive/zip"
	"encoding/xml"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// A spreadsheet sorts only the columns of a table or a filter. New columns must
// join that range, or sorting would part each row from its new cells.

// area is a range of cells, with its edges. Rows count from 1 and columns from 0.
type area struct {
	left, top, right, bottom int
}

// parseArea reads a reference such as A1:C4, $A$1:$C$4 or B2.
func parseArea(ref string) (_ area, valid bool) {
	from, to, isRange := strings.Cut(strings.ReplaceAll(ref, "$", ""), ":")
	if !isRange {
		to = from
	}
	left, top, errFrom := excelize.CellNameToCoordinates(from)
	right, bottom, errTo := excelize.CellNameToCoordinates(to)
	return area{left - 1, top, right - 1, bottom}, errFrom == nil && errTo == nil && left <= right
}

func (a area) hasColumn(column int) bool { return a.left <= column && column <= a.right }

// listTable is a range that has been formatted as a table.
type listTable struct {
	area
	part *zip.File
	// headless is set if it has no row of headings, and totalled if its last row
	// holds totals. A queried one gets its columns from a database.
	headless, totalled, queried bool
}

func (w *workbook) readTable(name string) error {
	if len(w.tables) == maxTables {
		return errTooManyTables.New(maxTables)
	}
	part := w.find(name)
	if slices.ContainsFunc(w.tables, func(t listTable) bool { return t.part == part }) {
		return nil
	}
	return walkSidePart(part, func(n *node) error {
		root, found := n.starts()
		if !found || len(w.tables) == maxTables {
			return nil
		}
		if cells, valid := parseArea(attribute(root, "ref")); valid {
			w.width = max(w.width, cells.right+1)
			w.tables = append(w.tables, listTable{
				area: cells, part: part,
				headless: attribute(root, "headerRowCount") == "0",
				totalled: attribute(root, "totalsRowCount") == "1",
				queried:  attribute(root, "tableType") == "queryTable",
			})
		}
		return nil
	})
}

// blankTotals empties the cells that are a table's totals, since they are no data.
func (l *layout) blankTotals(row *Row) {
	for _, table := range l.tables {
		if table.totalled && table.bottom == row.Number && table.left < len(row.Cells) {
			clear(row.Cells[table.left:min(table.right+1, len(row.Cells))])
		}
	}
}

// holdsData reports whether a table has rows that are to get new cells.
func (t listTable) holdsData(a Additions) bool {
	return t.hasColumn(a.DataColumn) && t.bottom > a.HeaderRow
}

// canGrow reports whether a table can take in the new columns. They must touch
// it, and its headings must be the text of the cells in its first row.
func (l *layout) canGrow(t listTable, a Additions) bool {
	return t.holdsData(a) && t.right == l.width-1 && !t.queried && (t.headless || t.top == a.HeaderRow)
}

// RangeLeftOut returns the range of a workbook's table that the appended columns
// cannot join, or "" if there is none.
func RangeLeftOut(t Table, a Additions) string {
	w, ok := t.(*workbook)
	if !ok || len(a.appended()) == 0 {
		return ""
	}
	for _, table := range w.tables {
		if table.holdsData(a) && !w.canGrow(table, a) {
			return fmt.Sprintf("%s%d:%s%d", ColumnName(table.left), table.top, ColumnName(table.right), table.bottom)
		}
	}
	return ""
}

// widener moves the right edge of the ranges that hold the data.
type widener struct {
	dataColumn, lastColumn int
}

// widen returns a reference, which is changed only if it has to be.
func (w widener) widen(ref string) string {
	cells, valid := parseArea(ref)
	if !valid || !cells.hasColumn(w.dataColumn) || cells.right >= w.lastColumn {
		return ref
	}
	form := "%s%d:%s%d"
	if strings.Contains(ref, "$") {
		form = "$%s$%d:$%s$%d"
	}
	return fmt.Sprintf(form, ColumnName(cells.left), cells.top, ColumnName(w.lastColumn), cells.bottom)
}

var (
	refAttribute   = regexp.MustCompile(`\sref\s*=\s*("[^"]*"|'[^']*')`)
	countAttribute = regexp.MustCompile(`\scount\s*=\s*("[^"]*"|'[^']*')`)
)

// widenTag widens the range of a tag that says what is sorted together.
func (w widener) widenTag(e xml.StartElement, text []byte) []byte {
	if name := e.Name.Local; name != "table" && name != "autoFilter" && name != "sortState" {
		return text
	}
	ref := attribute(e, "ref")
	if wider := w.widen(ref); wider != ref {
		return refAttribute.ReplaceAllLiteral(text, []byte(` ref="`+wider+`"`))
	}
	return text
}

// growTable returns the editor of a table's part.
func (w widener) growTable(table listTable, headings []string) editor {
	lastID := 0
	return func(token xml.Token, text []byte) ([]byte, error) {
		if end, isEnd := token.(xml.EndElement); isEnd && end.Name.Local == "tableColumns" {
			var added []byte
			for i, heading := range headings {
				added = fmt.Appendf(added, `<%stableColumn id="%d" name="%s"/>`,
					prefixOf(end.Name), lastID+1+i, escaped(heading))
			}
			return append(added, text...), nil
		}
		element, isStart := token.(xml.StartElement)
		if !isStart {
			return text, nil
		}
		switch element.Name.Local {
		case "tableColumns":
			count := fmt.Appendf(nil, ` count="%d"`, w.lastColumn-table.left+1)
			return countAttribute.ReplaceAllLiteral(text, count), nil
		case "tableColumn":
			id, _ := strconv.Atoi(attribute(element, "id"))
			lastID = max(lastID, id)
		}
		return w.widenTag(element, text), nil
	}
}

// growFilterName returns the editor of the workbook's index, where a hidden name
// repeats the range of each sheet's filter.
func (w widener) growFilterName(sheetIndex int) editor {
	inName := false
	return func(token xml.Token, text []byte) ([]byte, error) {
		if _, isText := token.(xml.CharData); isText && inName {
			start := strings.LastIndexByte(string(text), '!') + 1
			return []byte(string(text[:start]) + w.widen(string(text[start:]))), nil
		}
		element, _ := token.(xml.StartElement)
		inName = attribute(element, "name") == "_xlnm._FilterDatabase" &&
			attribute(element, "localSheetId") == strconv.Itoa(sheetIndex)
		return text, nil
	}
}
