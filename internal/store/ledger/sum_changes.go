package ledger

import (
	"maps"
	"slices"

	"duan/internal/link"
	"duan/internal/store"
)

// sumChanges are what a transaction adds to the sums.
type sumChanges struct {
	// links and days are by the names of their records.
	links map[string]*linkChange
	days  map[string]daySums
	// groups are added up before they are spread over their subjects, since many orders share one.
	groups map[groupCell]link.Sales
}

type linkChange struct {
	link.Sales
	part store.PartKey
}

type groupCell struct {
	part    store.PartKey
	quarter store.Quarter
	rule    string
}

func newSumChanges() *sumChanges {
	return &sumChanges{links: map[string]*linkChange{}, days: map[string]daySums{}, groups: map[groupCell]link.Sales{}}
}

func addTo[K comparable](sums map[K]link.Sales, key K, sales link.Sales) {
	sum := sums[key]
	sum.AddSales(sales)
	sums[key] = sum
}

// add counts an order, which may be nil, or takes it back.
func (c *sumChanges) add(o *Order, takeBack bool) {
	if o == nil || o.Credit == nil {
		return
	}
	sales := o.Sales()
	if takeBack {
		sales = link.Sales{Conversions: -sales.Conversions, Revenue: sales.Revenue.Negated()}
	}
	part := store.PartKey{Campaign: store.NumberOf(o.Credit.Campaign), Owner: o.Credit.Owner, Channel: o.Credit.Channel}
	cell := groupCell{part: part, quarter: store.QuarterOf(o.Time), rule: o.Credit.Rule}
	addTo(c.groups, cell, sales)

	subject := store.LinkSubject(store.ID(o.Credit.Link))
	c.addToDay(subject, cell, sales)
	name := totalName(subject)
	if c.links[name] == nil {
		c.links[name] = &linkChange{part: part}
	}
	c.links[name].AddSales(sales)
}

func (c *sumChanges) addToDay(subject store.Subject, cell groupCell, sales link.Sales) {
	name := dayPrefix(subject, cell.quarter) + cell.rule
	if c.days[name] == nil {
		c.days[name] = daySums{}
	}
	addTo(c.days[name], cell.quarter-cell.quarter.Day(), sales)
}

func groupSubjects(part store.PartKey) []store.Subject {
	subjects := []store.Subject{store.GroupSubject(0, ""), store.GroupSubject(part.Owner, "")}
	if part.Channel != "" {
		subjects = append(subjects, store.GroupSubject(0, part.Channel), store.GroupSubject(part.Owner, part.Channel))
	}
	if part.Campaign != 0 {
		subjects = append(subjects, part.Subject())
	}
	return subjects
}

func (c *sumChanges) write(tx *Tx) error {
	for cell, sales := range c.groups {
		for _, subject := range groupSubjects(cell.part) {
			c.addToDay(subject, cell, sales)
		}
	}
	if err := c.writeTotals(tx); err != nil {
		return err
	}
	return revise(tx, c.days, func(stored *daySums, change daySums) bool {
		for quarter, sales := range *stored {
			addTo(change, quarter, sales)
		}
		maps.DeleteFunc(change, func(_ store.Quarter, sales link.Sales) bool { return !sales.HasSales() })
		*stored = change
		return len(change) > 0
	})
}

// writeTotals does the links first, since a part counts those that gain their first conversion or lose their last.
func (c *sumChanges) writeTotals(tx *Tx) error {
	parts := make(map[store.PartKey]Total)
	err := revise(tx, c.links, func(stored *Total, change *linkChange) bool {
		part := parts[change.part]
		part.Converted -= min(stored.Conversions, 1)
		stored.AddSales(change.Sales)
		part.Converted += min(stored.Conversions, 1)
		part.AddSales(change.Sales)
		parts[change.part] = part
		return stored.HasSales()
	})
	if err != nil {
		return err
	}
	byName := make(map[string]Total)
	for part, change := range parts {
		if part.Campaign != 0 {
			byName[totalName(part.Subject())] = change
		}
	}
	return revise(tx, byName, func(stored *Total, change Total) bool {
		stored.AddSales(change.Sales)
		stored.Converted += change.Converted
		return stored.HasSales()
	})
}

// revise applies each change to the sum of that name. apply reports whether anything is left to keep.
func revise[Sum, Change any](tx *Tx, changes map[string]Change, apply func(*Sum, Change) bool) error {
	if len(changes) == 0 {
		return nil
	}
	names := slices.Sorted(maps.Keys(changes))
	records, err := tx.get(store.KindConversionSum, names)
	if err != nil {
		return err
	}
	for i, name := range names {
		sum, err := decodeOrZero[Sum](records[i])
		if err != nil {
			return err
		}
		if !apply(&sum, changes[name]) {
			tx.delete(store.KindConversionSum, name)
		} else if err := put(tx, store.KindConversionSum, name, sum); err != nil {
			return err
		}
	}
	return nil
}
