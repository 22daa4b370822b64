package stats

import "duan/internal/lib/fault"

// The causes of this package's errors. Their names are stable.
var (
	errTooManyPoints = fault.Define1[int]("too-many-points", fault.InvalidField,
		"that is more than {max} points; ask for a shorter period or a longer interval")
	errBadInterval    = fault.Define("bad-interval", fault.InvalidField, "interval must be hour, day, week or month")
	errFilterRepeated = fault.Define1[string]("click-filter-repeated", fault.InvalidField,
		"a click has one {name}, so that filter can be given only once")
	errFilterValue = fault.Define2[string, string]("click-filter-value", fault.InvalidField,
		"no click has that {name}; give one value, such as {examples}")
	errBadZone = fault.Define1[string]("bad-zone", fault.InvalidField,
		"{zone:60q} is not an IANA time zone, such as Europe/Paris")
	errPeriodBackwards = fault.Define("period-backwards", fault.InvalidField, "from must be before to")
	errBadFrom         = fault.Define("bad-from", fault.InvalidField,
		"from must be a length such as 7d or 24h, a date such as 2030-01-31 or a time such as "+
			"2030-01-31T18:00:00Z, from 1970 on")
	errBadTo = fault.Define("bad-to", fault.InvalidField,
		"to must be a date such as 2030-01-31 or a time such as 2030-01-31T18:00:00Z, from 1970 on")

	// ErrNotKept is the answer to any question about single clicks while they are not kept.
	ErrNotKept = fault.Define("clicks-not-kept", fault.Conflict,
		"this server keeps only sums of clicks; start it with --keep-clicks, such as 30d, to keep single ones")
	errDomainWithoutCode = fault.Define("clicks-domain-without-code", fault.InvalidField,
		"domain says where a code is, so it needs one")
)
