package money

import "testing"

func TestAmountsAreWrittenWithTheirCurrencysPlaces(t *testing.T) {
	for _, c := range []struct{ amount, currency, want string }{
		{"19.9", "usd", "19.90 USD"}, {"0100.00", "JPY", "100 JPY"}, {"1.5", "KWD", "1.500 KWD"},
		{"0.125", "RMB", "0.125 CNY"}, {"-0.0", "", "0.00"}, {"-3", "EUR", "-3.00 EUR"},
	} {
		if got, err := Parse(c.amount, c.currency); err != nil || got.String() != c.want {
			t.Errorf("%s %s gave %q, %v; want %q", c.amount, c.currency, got, err, c.want)
		}
	}
	for _, bad := range []string{"", "1e3", "1,50", "1.23456", ".5", "NaN", "1234567890123456", "１"} {
		if got, err := Parse(bad, "USD"); !errBadAmount.Is(err) {
			t.Errorf("%q gave %q, %v", bad, got, err)
		}
	}
}

func TestSumsAreExactAndKeepCurrenciesApart(t *testing.T) {
	var sums Sums
	for range 10_000 {
		sums = sums.Plus(Money{"USD", "999999999999999.10"}, Money{"EUR", "0.10"})
	}
	if want := "1000.00 EUR + 9999999999999991000.00 USD"; sums.String() != want {
		t.Errorf("got %s, want %s", sums, want)
	}
	if left := sums.Plus(sums.Negated()...); len(left) != 0 {
		t.Errorf("taking the sums from themselves left %s", left)
	}
}
