package orders

import "duan/internal/lib/fault"

// The causes of this package's errors. Their names are stable.
var (
	errNoOrderColumn = fault.Define1[string]("no-order-column", fault.InvalidField,
		"no column of order numbers was found; name it with --order-column{headings}")
	errNoCustomerColumn = fault.Define1[string]("no-customer-column", fault.InvalidField,
		"no column of customers' ids was found; name it with --id-column{headings}")
	errNoAmountColumn = fault.Define1[string]("no-amount-column", fault.InvalidField,
		"no column of amounts was found; name it with --amount-column, or give that none{headings}")
	errNoTimeColumn = fault.Define1[string]("no-time-column", fault.InvalidField,
		"no column of times was found; name it with --time-column, or give that none to date the orders now{headings}")
	errBadDecimalMark = fault.Define("bad-decimal-mark", fault.InvalidField, "--decimal must be point or comma")
	errMixedDecimals  = fault.Define4[string, int, string, int]("mixed-decimal-marks", fault.InvalidField,
		"the amount {point:40q} in row {pointRow} has a decimal point, and {comma:40q} in row {commaRow} a decimal comma; mend one of them")
	errAmbiguousAmount = fault.Define2[string, int]("ambiguous-amount", fault.InvalidField,
		"the amount {amount:40q} in row {row} can be read in two ways; say what marks its decimals with --decimal point or comma")
	errUnreadableAmount = fault.Define1[string]("unreadable-amount", fault.InvalidField,
		"{text:40q} is not an amount; write it like 1234.50")
	errUnclearCurrency = fault.Define1[string]("unclear-currency", fault.InvalidField,
		"the amount's currency cannot be told from {sign:20q}; name it with --currency")
	errOtherCurrency = fault.Define2[string, string]("amount-in-other-currency", fault.InvalidField,
		"the amount has the sign {sign:20q}, but the currency is {currency}")
	errRowWithoutOrder = fault.Define("row-without-order", fault.InvalidField, "the row has no order number")
	errOrderWithout    = fault.Define2[string, string]("order-lacks-cell", fault.InvalidField,
		"the order {id:100q} has nothing in column {column}")
	errRoundedNumber = fault.Define1[string]("order-number-rounded", fault.InvalidField,
		"a spreadsheet has rounded the long number {text:40q}; use the shop's own file, or format the column as text")
	errLinesDiffer = fault.Define3[string, string, int]("order-lines-differ", fault.InvalidField,
		"the lines of the order {id:100q} differ in column {column}; its first is row {row}")
	errTotalsDiffer = fault.Define2[string, int]("order-totals-differ", fault.InvalidField,
		"the order {id:100q} has another amount in row {row}; name the column of totals with --amount-column, "+
			"or have the lines added up with --sum-lines")
	errPartlyCancelled = fault.Define2[string, int]("order-partly-cancelled", fault.InvalidField,
		"only some lines of the order {id:100q}, from row {row}, are cancelled; if each has its own amount, add --sum-lines")
	errOrderWithoutCurrency = fault.Define1[string]("order-without-currency", fault.InvalidField,
		"the order {id:100q} names no currency, as others do; name it with --currency")
	errTooScattered = fault.Define1[int]("orders-too-scattered", fault.TooLarge,
		"more than {limit} orders have lines that lie apart; sort the sheet by order number")
	errBadRows = fault.Define1[int]("orders-have-bad-rows", fault.InvalidField,
		"nothing was stored, because of the rows that cannot be used: {rows}")
	errChangedOrders = fault.Define1[int]("orders-have-changed", fault.Conflict,
		"nothing was stored, because of the orders that differ from those stored before: {orders}; to replace those, add --replace")
	errStoredPartly = fault.Define1[int]("orders-stored-partly", fault.Conflict,
		"some orders were changed by someone else after the check, and were left as they are: {orders}")
)

// What the check tells of a sheet.
var (
	noteOrdersZone = fault.DefineNote1[string]("zone-of-orders", "Times that name no zone are read in {zone}.")
	noteNoCurrency = fault.DefineNote("orders-without-currency", "No currency is named, so the amounts are kept without one.")
	noteEndOfDay   = fault.DefineNote("orders-dated-by-day",
		"Orders with a date and no time count as made at the end of that day.")
	noteRepeatedTotals = fault.DefineNote1[int]("order-totals-repeated",
		"Orders with the same amount on several lines, which counts once: {orders}.")
	noteNoCustomerKnown = fault.DefineNote1[string]("orders-of-unknown-customers",
		"No id in {column} is on one of your links. Check that it is the column of customers, and whose links they are.")
	noteStatusesCounted = fault.DefineNote1[string]("order-statuses-counted", "These statuses count: {statuses}.")
	noteStatusesLeftOut = fault.DefineNote1[string]("order-statuses-left-out", "These statuses are left out: {statuses}.")
	noteRowIsNoOrder    = fault.DefineNote("row-is-no-order", "it has no order number and no customer, so it is left out")
)
