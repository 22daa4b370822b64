package stats

import (
	"net/url"
	"slices"
	"strings"

	"duan/internal/link"
	"duan/internal/store/tally"
)

// maxFilter is more bytes than any value has.
const maxFilter = 200

// Filter narrows a report to the clicks that have each of its values which is not empty.
// Upper and lower case do not matter.
type Filter tally.Values

// Filterable lists the dimensions that a Filter may name. A channel is chosen with its links.
func Filterable() (dimensions []tally.Dimension) {
	for d := range tally.Dimensions {
		if d != tally.Channel {
			dimensions = append(dimensions, d)
		}
	}
	return dimensions
}

// ReadFilter takes a filter from the parameters of an address.
func ReadFilter(query url.Values) (f Filter, err error) {
	for _, d := range Filterable() {
		field := d.Breakdown().Field
		if len(query[field]) > 1 {
			return f, errFilterRepeated.New(field).In(field)
		}
		if f[d], err = link.CleanText(field, query.Get(field), maxFilter); err != nil {
			return f, err
		}
	}
	if country := f[tally.Country]; country != "" && len(country) != 2 && !strings.EqualFold(country, link.Unknown) {
		return f, errFilterValue.New("country", "CN, US, unknown").In("country")
	}
	if device := strings.ToLower(f[tally.Device]); device != "" && !slices.Contains(link.Devices, device) {
		return f, errFilterValue.New("device", strings.Join(link.Devices, ", ")).In("device")
	}
	return f, nil
}

// IsZero reports whether f lets every click pass.
func (f *Filter) IsZero() bool { return *f == Filter{} }

func (f *Filter) passes(combination string) bool {
	for d := range tally.Dimensions {
		if f[d] != "" && !strings.EqualFold(f[d], tally.ShownIn(combination, d)) {
			return false
		}
	}
	return true
}
