package sheet

import (
	"archive/zip"
	"unsafe"
)

// Limits on every table.
const (
	// MaxText and MaxWorkbook are the most bytes of a file.
	MaxText     = 1 << 30
	MaxWorkbook = 100 << 20
	// maxColumns is as many as a spreadsheet has.
	maxColumns = 16_384
)

// Limits on a text file.
const (
	// maxRow is the most bytes of one row.
	maxRow = 1 << 20
	// Short rows are padded to the widest, so that new columns line up. That may
	// add maxPaddingFactor times the file's size, and freePadding bytes more.
	maxPaddingFactor = 10
	freePadding      = 1 << 20
)

// Limits on a workbook.
const (
	maxUnzipped = 1 << 30
	// maxDirectory is the most bytes of the archive's list of parts.
	maxDirectory = 2 << 20
	maxParts     = 10_000
	maxSheets    = 1_000
	maxTables    = 1_000
	// maxSidePart is the most bytes of a part that holds no cells, such as styles.
	maxSidePart = 64 << 20
	maxStyles   = 100_000
	maxFormats  = 5_000
	// maxFormatLength and maxFormatCopies bound what a number format makes of a
	// value: each @ in it is a copy of the cell's text.
	maxFormatLength = 1_024
	maxFormatCopies = 4
	// maxToken is the most bytes of one text or tag, and so of one cell.
	maxToken      = 1 << 20
	maxAttributes = 256
	maxDepth      = 32
	// maxWorkbookRow counts a row's XML, and the shared texts that it refers to.
	maxWorkbookRow = 2 << 20
	// maxCells counts the empty cells before a row's last one too.
	maxCells = 100_000_000
	// maxIndex is the most memory for a sheet's hyperlinks, and for finding the
	// workbook's shared texts, which themselves stay on disk.
	maxIndex = 224 << 20
)

// What an index needs for each of its entries, beyond any text, in bytes.
const (
	sharedTextCost = 56
	hyperlinkCost  = 40
	relationCost   = 80
)

// SampleBytes is the most memory for the rows that show what form a table has.
const SampleBytes = 8 << 20

// Memory returns about how many bytes a row takes.
func (r *Row) Memory() int {
	size := len(r.raw) + len(r.Cells)*int(unsafe.Sizeof(Cell{}))
	for _, c := range r.Cells {
		size += len(c.Text) + len(c.Value)
	}
	return size
}

// allowance is the memory that a workbook's indexes may take.
type allowance struct {
	used, limit int64
}

// allowanceFor keeps the limit of a small workbook small, so that many can be
// read at once. No entry of an index costs twelve times its XML.
func allowanceFor(archive *zip.Reader) allowance {
	limit := int64(16 << 20)
	for _, part := range archive.File {
		limit += 12 * int64(min(part.UncompressedSize64, maxUnzipped))
	}
	return allowance{limit: min(limit, maxIndex)}
}

func (a *allowance) take(bytes int) error {
	a.used += int64(bytes)
	if a.used > a.limit {
		return errTooManyTexts.New(int(a.limit >> 20))
	}
	return nil
}

// MostMemory returns the most bytes that a file's table can hold while it is
// open, apart from the rows in hand. It reads none of the file's cells.
func MostMemory(f File) int64 {
	if !isWorkbook(f) {
		return 0
	}
	archive, err := openArchive(f)
	if err != nil {
		return 0 // Open refuses it at the same point.
	}
	return allowanceFor(archive).limit
}

// MemoryOf returns how much of its MostMemory an open table has needed.
func MemoryOf(t Table) int64 {
	if w, ok := t.(*workbook); ok {
		return w.memory.used
	}
	return 0
}
