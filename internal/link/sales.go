package link

import "duan/internal/lib/money"

// Sales are the conversions that are credited to some links, and what they were worth.
type Sales struct {
	Conversions int64      `json:"conversions,omitempty" doc:"Credited orders, which refunds are not. Left out if there are none."`
	Revenue     money.Sums `json:"revenue,omitempty" nullable:"false" doc:"Their amounts less refunds, for each currency."`
}

// AddSales adds other to s.
func (s *Sales) AddSales(other Sales) {
	if other.HasSales() {
		s.Conversions += other.Conversions
		s.Revenue = s.Revenue.Plus(other.Revenue...)
	}
}

// HasSales reports whether there is any conversion or revenue.
func (s Sales) HasSales() bool { return s.Conversions != 0 || len(s.Revenue) > 0 }
