package orders

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/shopspring/decimal"
	"golang.org/x/text/unicode/norm"

	"duan/internal/lib/money"
	"duan/internal/lib/sheet"
)

// amounts reads the amounts of one file. It is shown them all first, so that a 12,50 further down
// can settle what 1.234 means.
type amounts struct {
	// mark is the decimal mark, or 0 until it is known.
	mark                 byte
	point, comma, either example
}

type example struct {
	text string
	row  int
}

// writtenAmount is an amount taken apart.
type writtenAmount struct {
	// digits still has its marks, and sign is a currency's.
	digits, sign string
	negative     bool
}

var (
	amountParts = regexp.MustCompile(`^([-+]?)([^\d.,+-]*)(-?)([\d.,]*\d)(-?)([^\d+-]*)$`)
	typography  = strings.NewReplacer(" ", "", "'", "", "’", "", "−", "-", "–", "-")
	// pointForm and commaForm are the numbers that have each decimal mark. Indians group by two.
	pointForm = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d+)?$`)
	commaForm = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?$`)
)

func takeApart(text string) (_ writtenAmount, ok bool) {
	if strings.Trim(text, "0123456789.") == "" {
		return writtenAmount{digits: text}, true
	}
	text = typography.Replace(norm.NFKC.String(text))
	isBracketed := strings.Count(text, "(") == 1 && strings.Count(text, ")") == 1
	if isBracketed {
		text = strings.NewReplacer("(", "", ")", "").Replace(text)
	}
	parts := amountParts.FindStringSubmatch(text)
	if parts == nil {
		return writtenAmount{}, false
	}
	w := writtenAmount{digits: parts[4], sign: strings.ToUpper(parts[2] + parts[6])}
	w.negative = isBracketed || parts[1] == "-" || parts[3]+parts[5] != ""
	return w, w.sign == "" || currenciesOf(w.sign) != nil
}

// held returns the number behind a workbook's cell, if that is shown in some format.
func held(c sheet.Cell) (decimal.Decimal, bool) {
	const longest = 30
	if c.Value == "" || strings.TrimSpace(c.Value) == c.Text || len(c.Value) > longest {
		return decimal.Zero, false
	}
	number, err := decimal.NewFromString(c.Value)
	if err != nil || number.Exponent() > longest || number.Exponent() < -longest {
		return decimal.Zero, false
	}
	// A workbook keeps 19.99 as 19.989999999999998.
	return number.Round(money.MaxPlaces), true
}

// observe notes what an amount shows about the decimal mark.
func (a *amounts) observe(row int, c sheet.Cell) {
	if _, isHeld := held(c); isHeld || !strings.ContainsAny(c.Text, ".,．，") {
		return
	}
	w, ok := takeApart(c.Text)
	if !ok || !strings.ContainsAny(w.digits, ".,") {
		return
	}
	seen := example{c.Text, row}
	switch hasPoint, hasComma := pointForm.MatchString(w.digits), commaForm.MatchString(w.digits); {
	case hasPoint && hasComma:
		a.either = cmp.Or(a.either, seen)
	case hasPoint:
		a.point = cmp.Or(a.point, seen)
	case hasComma:
		a.comma = cmp.Or(a.comma, seen)
	}
}

// settle decides the decimal mark, unless the user has.
func (a *amounts) settle(chosen string) error {
	switch {
	case chosen == "point":
		a.mark = '.'
	case chosen == "comma":
		a.mark = ','
	case chosen != "":
		return errBadDecimalMark.New().In("decimal")
	case a.point.row > 0 && a.comma.row > 0:
		return errMixedDecimals.New(a.point.text, a.point.row, a.comma.text, a.comma.row)
	case a.comma.row > 0:
		a.mark = ','
	case a.point.row == 0 && a.either.row > 0:
		return errAmbiguousAmount.New(a.either.text, a.either.row)
	default:
		a.mark = '.'
	}
	return nil
}

// read returns a cell's amount, and the sign of its currency if it has one.
func (a *amounts) read(c sheet.Cell) (amount decimal.Decimal, sign string, err error) {
	w, ok := takeApart(c.Text)
	if number, isHeld := held(c); isHeld {
		if !ok {
			w.sign = ""
		}
		return number, w.sign, nil
	}
	form, digits := pointForm, strings.ReplaceAll(w.digits, ",", "")
	if a.mark == ',' {
		form, digits = commaForm, strings.Replace(strings.ReplaceAll(w.digits, ".", ""), ",", ".", 1)
	}
	amount, err = decimal.NewFromString(digits)
	if !ok || err != nil || !form.MatchString(w.digits) {
		return amount, "", errUnreadableAmount.New(c.Text)
	}
	if w.negative {
		amount = amount.Neg()
	}
	return amount, w.sign, nil
}
