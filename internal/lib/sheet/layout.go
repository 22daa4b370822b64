package sheet

import (
	"encoding/xml"
	"errors"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// layout is what is known of a sheet, apart from its cells.
type layout struct {
	// width is the number of columns up to the last that holds anything.
	width int
	// height is the number of its last row.
	height int
	links  hyperlinks
	tables []listTable
}

// place follows the row and column in a sheet's XML, where a row or cell that
// names none comes after the one before.
type place struct {
	// row counts from 1 and column from 0.
	row, column int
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

// layoutReader goes through a sheet's XML. It finds the layout, stores the cells, and
// refuses whatever would be misread or take too much memory.
type layoutReader struct {
	*workbook
	targets map[string]string
	shared  formulas

	at       place
	pastData bool
	// cellCount and textBytes are the whole sheet's, so far.
	cellCount, textBytes int64

	// rowStart is the current row's offset, rowTexts the bytes of its shared texts,
	// and rowWidth its columns up to the last that holds anything.
	rowStart, rowTexts int64
	rowWidth           int

	// cell and hasFormula are the current cell's, and formula and formulaIndex its formula's.
	cell         storedCell
	hasFormula   bool
	formula      []byte
	formulaIndex string
}

func (w *workbook) readLayout() (err error) {
	r := &layoutReader{workbook: w, shared: make(formulas)}
	if r.targets, err = w.relations(w.partName); err != nil {
		return err
	}
	if err := walk(w.part, r.visit); err != nil {
		return err
	}
	w.links.sort()
	return w.cells.Flush()
}

func (r *layoutReader) visit(n *node) error {
	if r.pastData {
		return r.visitAfterData(n)
	}
	if r.at.row > 0 && n.offset-r.rowStart+r.rowTexts > maxWorkbookRow {
		return errWorkbookRowTooLarge.New(r.at.row, maxWorkbookRow>>20)
	}
	switch token := n.token.(type) {
	case xml.StartElement:
		return r.start(n, token)
	case xml.CharData:
		r.addText(n.path, token)
	case xml.EndElement:
		switch {
		case n.at("sheetData"):
			r.pastData = true
		case n.at("sheetData", "row", "c", "f"):
			return r.endFormula()
		case n.at("sheetData", "row", "c"):
			return r.endCell()
		}
	}
	return nil
}

// addText adds characters to the current cell's value or formula, if they belong to either.
func (r *layoutReader) addText(path []string, text []byte) {
	const cellDepth = 4
	if len(path) <= cellDepth || path[cellDepth-1] != "c" {
		return
	}
	switch within := path[cellDepth:]; {
	case within[0] == "f":
		r.formula = append(r.formula, text...)
	case within[0] == "v", within[0] == "is" && r.cell.kind == inlineTextCell && isShown(within[1:]):
		r.cell.value = append(r.cell.value, text...)
	}
}

func (r *layoutReader) endCell() error {
	if len(r.cell.value) == 0 && !r.hasFormula {
		return nil
	}
	r.cell.write(r.cells.Writer)
	if r.cell.kind == sharedTextCell {
		return r.countSharedText()
	}
	return nil
}

var errCellsOutOfOrder = errors.New("its rows or cells are out of order")

func (r *layoutReader) start(n *node, e xml.StartElement) error {
	previous := r.at
	r.at.enter(e)
	if r.at.row > excelize.TotalRows || r.at.column >= maxColumns {
		return errors.New("it has too many rows or columns")
	}
	switch e.Name.Local {
	case "row":
		if !n.at("sheetData", "row") || r.at.row <= previous.row {
			return errCellsOutOfOrder
		}
		r.rowStart, r.rowTexts, r.rowWidth = n.offset, 0, 0
		r.height = r.at.row
	case "c":
		if !n.at("sheetData", "row", "c") {
			return errCellsOutOfOrder
		}
		r.cell = storedCell{place: r.at, kind: cellTypes[attribute(e, "t")], value: r.cell.value[:0]}
		if style := attribute(e, "s"); style != "" {
			r.cell.style, _ = strconv.Atoi(style) // 0 is the plain style
		}
		r.hasFormula = false
	case "v", "f", "is":
		if !n.at("sheetData", "row", "c", e.Name.Local) {
			return nil
		}
		if r.at.column+1 < r.rowWidth {
			return errCellsOutOfOrder
		}
		if e.Name.Local == "f" {
			r.hasFormula, r.formula, r.formulaIndex = true, r.formula[:0], attribute(e, "si")
		} else {
			r.cell.value = r.cell.value[:0]
		}
		added := r.at.column + 1 - r.rowWidth
		r.rowWidth = r.at.column + 1
		return r.countCells(added, r.at.column)
	}
	return nil
}

// countCells adds cells to the sheet, of which the last is in column.
func (r *layoutReader) countCells(cells, column int) error {
	r.width = max(r.width, column+1)
	r.cellCount += int64(cells)
	if r.cellCount > maxCells {
		return errTooManyCells.New(maxCells)
	}
	return nil
}

func (r *layoutReader) countSharedText() error {
	if len(r.cell.value) == 0 {
		return nil
	}
	index, err := strconv.Atoi(strings.TrimSpace(string(r.cell.value)))
	if err != nil || index < 0 || index >= len(r.texts.ends) {
		return errors.New("a cell's text is missing")
	}
	start, end := r.texts.span(index)
	r.rowTexts += end - start
	r.textBytes += end - start
	if r.textBytes > maxUnzipped {
		return errWorkbookUnzipsTooLarge.New(maxUnzipped >> 20)
	}
	return nil
}

func (r *layoutReader) endFormula() error {
	target, isLink := r.shared.target(string(r.formula), r.formulaIndex)
	if !isLink {
		return nil
	}
	r.links = append(r.links, hyperlink{int32(r.at.row), int32(r.at.column), target})
	cost := hyperlinkCost
	if len(r.formula) > 0 {
		cost += len(target)
	}
	if len(r.formula) > 0 && r.formulaIndex != "" {
		cost += relationCost + len(r.formulaIndex)
	}
	return r.memory.take(cost)
}

func (r *layoutReader) visitAfterData(n *node) error {
	element, isStart := n.token.(xml.StartElement)
	if !isStart {
		return nil
	}
	target := r.targets[attribute(element, "id")]
	switch {
	case target == "":
		return nil
	case element.Name.Local == "tablePart":
		return r.readTable(resolve(r.partName, target))
	case element.Name.Local != "hyperlink":
		return nil
	}
	if fragment := attribute(element, "location"); fragment != "" {
		target += "#" + fragment // Excel keeps a URL's fragment apart.
		if err := r.memory.take(len(target)); err != nil {
			return err
		}
	}
	return r.linkArea(attribute(element, "ref"), target)
}

func (r *layoutReader) linkArea(ref, target string) error {
	cells, valid := parseArea(ref)
	if !valid {
		return nil
	}
	for row := cells.top; row <= min(cells.bottom, r.at.row); row++ {
		if err := r.memory.take(hyperlinkCost * (cells.right - cells.left + 1)); err != nil {
			return err
		}
		if err := r.countCells(cells.right+1, cells.right); err != nil {
			return err
		}
		for column := cells.left; column <= cells.right; column++ {
			r.links = append(r.links, hyperlink{int32(row), int32(column), target})
		}
	}
	return nil
}
