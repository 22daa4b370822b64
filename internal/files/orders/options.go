package orders

import (
	"duan/internal/files/parse"
	"duan/internal/lib/sheet"
)

// None names no column, for a sheet that has no amounts or no times.
const None = "none"

// Options say how a sheet of orders is read, and whose they are. Columns that are not named are guessed.
type Options struct {
	IDColumn     string `name:"id-column" placeholder:"COLUMN" help:"The customers' ids, as on their links: a heading, letter or number."`
	OrderColumn  string `placeholder:"COLUMN" help:"The orders' numbers."`
	AmountColumn string `placeholder:"COLUMN" help:"The orders' totals, or none."`
	TimeColumn   string `placeholder:"COLUMN" help:"When they were made, or none for now."`
	StatusColumn string `placeholder:"COLUMN" help:"What says that an order is cancelled, unpaid or refunded, or none."`
	RefundColumn string `placeholder:"COLUMN" help:"What was paid back, or none."`
	Currency     string `placeholder:"CODE" help:"The currency, such as USD, where the sheet does not name it."`
	Decimal      string `enum:",point,comma" default:"" placeholder:"MARK" help:"What marks the decimals in amounts such as 1.234: point or comma."`
	SumLines     bool   `help:"Add up the amounts on an order's lines. By default they are its total, and count once."`
	Name         string `placeholder:"NAME" help:"What the conversions are called. By default, sale."`
	Replace      bool   `help:"Replace the stored orders that differ, and remove those that are now cancelled."`
	Team         string `placeholder:"NAME" help:"The team whose links the orders are for."`
	Owner        string `placeholder:"USER" help:"For an admin: the user whose links they are for."`

	parse.DateOptions `group:"Reading the file"`
	sheet.Options     `group:"Reading the file"`
}
