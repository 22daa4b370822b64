package importer

import (
	"slices"

	"duan/internal/link"
)

// overlaps finds the batches that cannot be sent beside earlier ones. Of two links with
// one code the first must win, and only one batch may add a missing user or team.
type overlaps struct {
	// codes has the folded codes of each batch that may be in flight.
	codes []map[string]bool
	// names are the users and teams that earlier batches had.
	names map[string]bool
}

// maxNames bounds the names that are remembered.
const maxNames = 10_000

// has must be given the batches in order.
func (o *overlaps) has(b *batch) (found bool) {
	if o.names == nil || len(o.names) > maxNames {
		o.names = map[string]bool{"": true}
	}
	codes := make(map[string]bool, len(b.records))
	for i := range b.records {
		r := &b.records[i]
		clean, _ := link.CleanAlias(r.Code) // the service refuses a bad one
		code := link.Fold(clean)
		codes[code] = true
		found = found || slices.ContainsFunc(o.codes, func(earlier map[string]bool) bool { return earlier[code] })
		for _, name := range [...]string{r.Owner, r.Team, r.Maker} {
			if !o.names[name] {
				o.names[excerptOf(name)], found = true, true
			}
		}
	}
	if len(o.codes) == inFlight {
		o.codes = o.codes[1:]
	}
	o.codes = append(o.codes, codes)
	return found
}
