package shorten

import (
	"context"
	"regexp"
	"slices"

	"duan/internal/files"
	"duan/internal/files/layout"
	"duan/internal/lib/fault"
	"duan/internal/lib/sheet"
)

// How much of a sheet a Preview shows. Further columns are ignored.
const (
	previewRows       = 5
	maxPreviewColumns = 200
)

// Preview is the top of a sheet, from which a user says what each column is for.
type Preview struct {
	Columns []PreviewColumn
	Rows    []PreviewRow
	// Sheets names a workbook's sheets, if it has several.
	Sheets []string
	// Notes tell of a header that was a guess, and of columns that are left out.
	Notes []fault.Note
}

// PreviewColumn has no Heading if the sheet has no header.
type PreviewColumn struct {
	Letter, Heading string
	// Place is what stands for the column in a template, braces included.
	Place string
}

// PreviewRow has a cell for each column.
type PreviewRow struct {
	Number int
	Cells  []string
}

var jsonStart = regexp.MustCompile(`^(\[\s*)?\{\s*"`)

// Inspect reads the top of a sheet, which need hold no URL. It returns the options
// with all that it had to guess filled in: the sheet, the header and the columns'
// uses. A Plan with those options reads the sheet as the preview shows it.
func Inspect(ctx context.Context, backend files.Backend, file sheet.File, o Options) (*Preview, Options, error) {
	if head := files.HeadOf(file); files.IsDump(head) || jsonStart.Match(head) {
		return nil, o, errExportForSheet.New()
	}
	service, err := connect(ctx, backend, "") // the domain has no bearing on the preview
	if err != nil {
		return nil, o, err
	}
	table, l, rows, err := openForPreview(file, &o)
	if err != nil {
		return nil, o, err
	}
	defer table.Close()
	if o.Uses == nil {
		a := arranger{options: &o, service: service, guessesID: true}
		if o.Uses, err = a.suggest(l, rows); err != nil {
			return nil, o, err
		}
	}
	preview := newPreview(l, rows)
	if others := sheet.OtherSheets(table); len(others) > 0 {
		o.Sheet = sheetName(table)
		preview.Sheets = append([]string{o.Sheet}, others...)
	}
	uses := slices.Repeat([]Use{UseIgnore}, len(preview.Columns))
	copy(uses, o.Uses)
	o.Uses = uses
	o.Column, o.IDColumn, o.Ignore, o.Keep = "", "", nil, nil
	o.Header, o.NoHeader = l.Start > 0, l.Start == 0
	return preview, o, nil
}

// openForPreview opens the first sheet that has URLs, or else the first that has rows.
func openForPreview(file sheet.File, o *Options) (table sheet.Table, l *layout.Layout, rows []*sheet.Row, err error) {
	for _, needsURLs := range []bool{true, false} {
		table, l, err = layout.OpenTable(file, o.Options, func(table sheet.Table) (_ *layout.Layout, err error) {
			if rows, err = sampleOf(table); err != nil {
				return nil, err
			}
			hasChoice := o.Sheet == "" && len(sheet.OtherSheets(table)) > 0
			if needsURLs && hasChoice && !slices.ContainsFunc(rows, (*sheet.Row).HasURL) {
				return nil, layout.MissingColumn{Err: layout.ErrNoURLColumn.New("")}
			}
			return previewLayout(rows, o), nil
		})
		if !layout.ErrNoURLColumn.Is(err) && !files.ErrFileEmpty.Is(err) {
			break
		}
	}
	return table, l, rows, err
}

// sheetName returns the name that a workbook's description gives, or "" for a text file.
func sheetName(table sheet.Table) string {
	if !sheet.IsWorkbook(table) {
		return ""
	}
	return table.Describe().Values()[0].Text
}

func newPreview(l *layout.Layout, rows []*sheet.Row) *Preview {
	preview := new(Preview)
	if !l.Doubt.IsZero() {
		preview.Notes = append(preview.Notes, l.Doubt)
	}
	width := 0
	for _, row := range rows {
		width = max(width, row.Width())
	}
	if width > maxPreviewColumns {
		width = maxPreviewColumns
		preview.Notes = append(preview.Notes, noteColumnsNotShown.New(width))
	}
	for index := range width {
		preview.Columns = append(preview.Columns, PreviewColumn{
			Letter:  sheet.ColumnName(index),
			Heading: files.Abridged(l.Header.Cell(index).Text, files.PreviewLetters),
			Place:   "{" + l.NameOf(index) + "}",
		})
	}
	for _, row := range rows {
		if row.Number <= l.Start || len(preview.Rows) == previewRows {
			continue
		}
		shown := PreviewRow{Number: row.Number}
		for index := range width {
			shown.Cells = append(shown.Cells, files.Abridged(row.Cell(index).Text, files.PreviewLetters))
		}
		preview.Rows = append(preview.Rows, shown)
	}
	return preview
}
