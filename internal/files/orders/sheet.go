// Package orders reads a shop's export, and stores its orders as conversions. A sheet is checked whole
// before any of it is stored.
package orders

import (
	"context"
	"fmt"
	"hash/maphash"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"duan/internal/files"
	"duan/internal/files/layout"
	"duan/internal/files/parse"
	"duan/internal/lib/money"
	"duan/internal/lib/sheet"
)

// maxScattered bounds the orders that are held until the sheet's end, to about 60 MB.
const maxScattered = 200_000

// Sheet is a sheet of orders that has been read once. It must be closed.
type Sheet struct {
	files.Findings

	options  Options
	table    sheet.Table
	layout   *layout.Layout
	dates    *parse.Dates
	amounts  amounts
	statuses statuses
	// currency is the user's, and headingSign that of a heading such as "Total (USD)".
	currency, headingSign string
	// namesCurrencies is set if any row names one.
	namesCurrencies bool
	// scattered has a hash of each order whose lines are not all next to each other.
	scattered map[uint64]bool
	seed      maphash.Seed
}

// Open finds a sheet's columns, and how it writes dates and amounts. now gives the usual time zone.
func Open(ctx context.Context, file sheet.File, o Options, now time.Time) (_ *Sheet, err error) {
	s := &Sheet{options: o, seed: maphash.MakeSeed(), statuses: statuses{isVoid: make(map[string]bool)}}
	if s.currency, err = money.CleanCurrency(o.Currency); err != nil {
		return nil, err
	}
	if s.dates, err = parse.NewDates(o.DateOptions, now.Location()); err != nil {
		return nil, err
	}
	o.PreferCells = true
	if s.table, s.layout, err = layout.OpenTable(file, o.Options, o.arrange); err != nil {
		return nil, err
	}
	s.Format, s.Columns = s.table.Describe(), s.layout.Used
	s.Note(s.layout.Doubt)
	if others := sheet.OtherSheets(s.table); len(others) > 0 {
		s.Note(files.NoteOtherSheets.New(fmt.Sprintf("%q", others)))
	}
	s.dates.From1904 = sheet.CountsFrom1904(s.table)
	s.readHeadingSign()
	if err := s.survey(ctx); err != nil {
		s.Close()
		return nil, err
	}
	if s.has(Time) {
		s.Note(noteOrdersZone.New(zoneName(now.In(s.dates.Zone))))
	}
	return s, nil
}

// Close frees what the sheet holds.
func (s *Sheet) Close() { s.table.Close() }

func zoneName(now time.Time) string {
	if name := now.Location().String(); name != "Local" {
		return name
	}
	return now.Format("UTC-07:00")
}

func (s *Sheet) readHeadingSign() {
	match := inBrackets.FindStringSubmatch(s.layout.Cell(s.layout.Header, Amount).Text)
	if match == nil {
		return
	}
	// In small letters, three of them are a word, as in "Total (all)".
	if sign := norm.NFKC.String(match[1]); sign == strings.ToUpper(sign) && currenciesOf(sign) != nil {
		s.headingSign = sign
	}
}

// survey is the first reading.
func (s *Sheet) survey(ctx context.Context) error {
	// runs has a hash for each run of rows with one order number.
	var runs []uint64
	previous := ""
	for row, err := range s.layout.DataRows(ctx, s.table) {
		if err != nil {
			return err
		}
		if err := s.CountRow(ctx); err != nil {
			return err
		}
		id := s.text(row, Order)
		if id == "" || s.isHeader(row) {
			continue
		}
		if id != previous {
			runs, previous = append(runs, maphash.String(s.seed, id)), id
		}
		s.observe(row)
	}
	if err := s.findScattered(runs); err != nil {
		return err
	}
	note, err := s.dates.Settle()
	if err != nil {
		return err
	}
	s.Note(note)
	return s.amounts.settle(s.options.Decimal)
}

func (s *Sheet) observe(row *sheet.Row) {
	amount := s.layout.Cell(row, Amount)
	s.dates.Observe(row.Number, s.layout.Cell(row, Time))
	s.amounts.observe(row.Number, amount)
	s.amounts.observe(row.Number, s.layout.Cell(row, Refund))
	if !s.namesCurrencies {
		written, ok := takeApart(amount.Text)
		s.namesCurrencies = ok && written.sign != "" || s.text(row, Currency) != ""
	}
}

// isHeader reports whether a row repeats the header, as where two exports were joined.
func (s *Sheet) isHeader(row *sheet.Row) bool {
	isHeading := func(f layout.Field) bool { return s.layout.Cell(row, f).Text == s.layout.Cell(s.layout.Header, f).Text }
	return s.layout.Header.Number > 0 && isHeading(Order) && isHeading(Customer)
}

func (s *Sheet) findScattered(runs []uint64) error {
	slices.Sort(runs)
	s.scattered = make(map[uint64]bool)
	for i := 1; i < len(runs); i++ {
		if runs[i] == runs[i-1] {
			s.scattered[runs[i]] = true
		}
		if len(s.scattered) > maxScattered {
			return errTooScattered.New(maxScattered)
		}
	}
	return nil
}

// orders yields each order once all its lines are read. A row with no order number comes as an order with no id.
func (s *Sheet) orders(ctx context.Context) iter.Seq2[*order, error] {
	return func(yield func(*order, error) bool) {
		held := make(map[string]*order)
		current := new(order)
		// finish yields the current order, unless more of its lines are to come.
		finish := func() bool { return current.id == "" || held[current.id] != nil || yield(current, nil) }
		for row, err := range s.layout.DataRows(ctx, s.table) {
			if err != nil {
				yield(nil, err)
				return
			}
			id := s.text(row, Order)
			if s.isHeader(row) {
				continue
			}
			if id == "" {
				if stray := s.strayRow(row); stray != nil && !yield(stray, nil) {
					return
				}
				continue
			}
			if id != current.id {
				if !finish() {
					return
				}
				current = s.begin(held, id, row.Number)
			}
			s.addLine(current, row)
		}
		if !finish() {
			return
		}
		for _, o := range slices.SortedFunc(maps.Values(held), func(a, b *order) int { return a.row - b.row }) {
			if !yield(o, nil) {
				return
			}
		}
	}
}

// begin returns the order that a run of rows belongs to.
func (s *Sheet) begin(held map[string]*order, id string, row int) *order {
	if o := held[id]; o != nil {
		return o
	}
	o := &order{id: strings.Clone(id), row: row}
	if s.scattered[maphash.String(s.seed, id)] {
		held[o.id] = o
	}
	return o
}

// strayRow judges a row with no order number. It returns nil for one that only lists an item.
func (s *Sheet) strayRow(row *sheet.Row) *order {
	hasAmount := s.text(row, Amount) != ""
	switch {
	case s.text(row, Customer) != "" && (hasAmount || s.text(row, Time) != ""), hasAmount && s.options.SumLines:
		return &order{row: row.Number, err: errRowWithoutOrder.New()}
	case hasAmount:
		return &order{row: row.Number}
	}
	return nil
}
