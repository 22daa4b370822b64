package orders

import (
	"slices"
	"strings"

	"golang.org/x/text/currency"
	"golang.org/x/text/unicode/norm"

	"duan/internal/lib/money"
)

// signs has the currencies that each sign can stand for.
var signs = map[string][]string{
	"$": strings.Fields("USD CAD AUD NZD HKD SGD TWD MXN ARS CLP COP BRL MOP"), "¥": {"CNY", "JPY"},
	"元": {"CNY", "TWD", "HKD"}, "KR": {"SEK", "NOK", "DKK", "ISK"},
	"€": {"EUR"}, "£": {"GBP"}, "₹": {"INR"}, "₩": {"KRW"}, "₽": {"RUB"}, "₫": {"VND"}, "฿": {"THB"}, "₱": {"PHP"},
	"₺": {"TRY"}, "₪": {"ILS"}, "ZŁ": {"PLN"}, "RM": {"MYR"}, "RP": {"IDR"}, "円": {"JPY"}, "R$": {"BRL"},
	"US$": {"USD"}, "CA$": {"CAD"}, "C$": {"CAD"}, "A$": {"AUD"}, "AU$": {"AUD"}, "NZ$": {"NZD"}, "HK$": {"HKD"},
	"S$": {"SGD"}, "NT$": {"TWD"}, "CN¥": {"CNY"}, "JP¥": {"JPY"},
	"RMB": {"CNY"}, "NTD": {"TWD"}, "人民币": {"CNY"}, "人民幣": {"CNY"}, "美元": {"USD"}, "港币": {"HKD"}, "港幣": {"HKD"}, "新台幣": {"TWD"}, "新臺幣": {"TWD"},
}

// currenciesOf returns what a sign or a code can stand for, or nil.
func currenciesOf(sign string) []string {
	if known := signs[sign]; known != nil {
		return known
	}
	// A code can come with its sign, as in $12.50 USD.
	if unit, err := currency.ParseISO(strings.Trim(sign, "$¥€£")); err == nil {
		return []string{unit.String()}
	}
	return nil
}

// chooseCurrency returns the one currency that all of some signs allow, or "" if there are no signs.
// usual settles what they leave open.
func chooseCurrency(usual string, written ...string) (string, error) {
	var allowed []string
	last := ""
	for _, sign := range written {
		if sign == "" {
			continue
		}
		these := currenciesOf(strings.ToUpper(norm.NFKC.String(sign)))
		if these == nil {
			return money.CleanCurrency(sign)
		}
		if allowed != nil {
			these = slices.DeleteFunc(slices.Clone(these), func(code string) bool { return !slices.Contains(allowed, code) })
		}
		if len(these) == 0 {
			return "", errOtherCurrency.New(sign, last)
		}
		allowed, last = these, sign
	}
	switch {
	case len(allowed) == 1:
		return allowed[0], nil
	case allowed == nil || slices.Contains(allowed, usual):
		return usual, nil
	case usual == "":
		return "", errUnclearCurrency.New(last)
	}
	return "", errOtherCurrency.New(last, usual)
}
