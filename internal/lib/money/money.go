// Package money holds exact amounts. They are decimals as text, are summed for each currency, and
// are never converted.
package money

import (
	"regexp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"
	"golang.org/x/text/currency"

	"duan/internal/lib/fault"
)

// MaxPlaces is the most digits after an amount's point.
const MaxPlaces = 4

var (
	errBadAmount = fault.Define1[string]("bad-amount", fault.InvalidField,
		"{amount:40q} is not an amount; write it like 1234.50, with up to 15 digits before the point and 4 after it")
	errBadCurrency = fault.Define1[string]("bad-currency", fault.InvalidField,
		"{currency:40q} is not a currency; give its three letters, such as USD or CNY")
)

// Money is an amount in one currency. Equal ones have equal text.
type Money struct {
	Currency string `json:"currency" doc:"Three letters, such as USD. Empty if none was given."`
	Amount   string `json:"amount" doc:"An exact decimal, such as 19.90."`
}

var (
	amountForm   = regexp.MustCompile(`^-?\d{1,15}(\.\d{1,4})?$`)
	currencyForm = regexp.MustCompile(`^([A-Z]{3})?$`)
)

// CleanCurrency returns a currency's code in capitals. It may be empty.
func CleanCurrency(text string) (string, error) {
	code := strings.ToUpper(strings.TrimSpace(text))
	if !currencyForm.MatchString(code) {
		return "", errBadCurrency.New(text).In("currency")
	}
	if code == "RMB" {
		return "CNY", nil
	}
	return code, nil
}

// Parse checks an amount and its currency.
func Parse(amount, currency string) (Money, error) {
	code, err := CleanCurrency(currency)
	if err != nil {
		return Money{}, err
	}
	if !amountForm.MatchString(amount) {
		return Money{}, errBadAmount.New(amount).In("amount")
	}
	return Of(decimal.RequireFromString(amount), code), nil
}

// Of writes an amount with its currency's usual places, or with more if it needs them.
func Of(amount decimal.Decimal, code string) Money {
	places := 2
	if unit, err := currency.ParseISO(code); err == nil {
		places, _ = currency.Standard.Rounding(unit)
	}
	whole, fraction, _ := strings.Cut(amount.String(), ".")
	fraction += strings.Repeat("0", max(0, places-len(fraction)))
	return Money{Currency: code, Amount: strings.TrimSuffix(whole+"."+fraction, ".")}
}

// Decimal returns the amount, which is 0 if there is none.
func (m Money) Decimal() decimal.Decimal {
	amount, _ := decimal.NewFromString(m.Amount)
	return amount
}

// IsNegative reports whether the amount is below 0.
func (m Money) IsNegative() bool { return strings.HasPrefix(m.Amount, "-") }

func (m Money) isZero() bool { return strings.Trim(m.Amount, "0.") == "" }

func (m Money) String() string { return strings.TrimSpace(m.Amount + " " + m.Currency) }

// Sums has an amount for each currency whose sum is not 0, in the order of their codes.
type Sums []Money

// Plus returns the sums with further amounts. It leaves s as it is.
func (s Sums) Plus(amounts ...Money) Sums {
	sums := slices.Clone(s)
	for _, m := range amounts {
		at, found := slices.BinarySearchFunc(sums, m, func(a, b Money) int { return strings.Compare(a.Currency, b.Currency) })
		if found {
			sums[at] = Of(sums[at].Decimal().Add(m.Decimal()), m.Currency)
		} else {
			sums = slices.Insert(sums, at, m)
		}
	}
	return slices.DeleteFunc(sums, Money.isZero)
}

// Negated returns the sums with the opposite signs.
func (s Sums) Negated() (negated Sums) {
	for _, m := range s {
		negated = append(negated, Of(m.Decimal().Neg(), m.Currency))
	}
	return negated
}

func (s Sums) String() string {
	texts := make([]string, len(s))
	for i, m := range s {
		texts[i] = m.String()
	}
	return strings.Join(texts, " + ")
}
