package results

import (
	"fmt"
	"slices"
	"strconv"

	"duan/internal/files/layout"
	"duan/internal/lib/sheet"
	"duan/internal/link"
)

// salesColumns are for a whole row. A sheet gets them if any of its links has sales.
var salesColumns = []sheet.Addition{
	{Heading: "conversions", Kind: sheet.Count},
	{Heading: "revenue", Kind: sheet.Decimal},
	{Heading: "revenue_currency"},
}

// SalesCells returns the conversions, the revenue and its currency. Revenue in several currencies is
// no number, so it is written out as a sum.
func SalesCells(sales link.Sales) []string {
	cells := []string{strconv.FormatInt(sales.Conversions, 10), "0", ""}
	if len(sales.Revenue) == 1 {
		cells[1], cells[2] = sales.Revenue[0].Amount, sales.Revenue[0].Currency
	} else if len(sales.Revenue) > 1 {
		cells[1] = sales.Revenue.String()
	}
	return cells
}

// sales adds up a row's links, each once. found is false if it has none.
func (row *clickRow) sales() (sales link.Sales, found bool) {
	for i, cell := range row.cells {
		isRepeat := slices.ContainsFunc(row.cells[:i], func(earlier clickCell) bool { return earlier.shortURL == cell.shortURL })
		if cell.clicks.Found && !isRepeat {
			sales.AddSales(cell.clicks.Sales)
			found = true
		}
	}
	return sales, found
}

// placeSales returns the columns for sales, and whether they are those of an earlier run, which has all
// their headings. One or two of them are the user's own, so the new ones then get a number.
func placeSales(header *sheet.Row) (columns []sheet.Addition, isEarlier bool) {
	for n := 1; ; n++ {
		columns = slices.Clone(salesColumns)
		found := 0
		for i := range columns {
			if n > 1 {
				columns[i].Heading += fmt.Sprint("_", n)
			}
			columns[i].At = sheet.Appended
			if at := layout.HeadingIndex(header, columns[i].Heading); at >= 0 {
				columns[i].At = at
				found++
			}
		}
		if found == 0 || found == len(columns) {
			return columns, found > 0
		}
	}
}
