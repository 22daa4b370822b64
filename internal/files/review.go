package files

import (
	"cmp"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/link"
)

// Review is what a run would do, as far as that can be told without making anything.
type Review struct {
	// Links is how many links the good rows ask for, and Bad counts the other rows.
	Links, Bad int
	Samples    []Sample
	// LinkForEachRow is set if identical rows get a link each.
	LinkForEachRow bool
	// Existing counts the links that a campaign's customers have already.
	Existing int
	Changes  Changes
}

// Changes are the links of a campaign that differ from what their sheet now gives.
type Changes struct {
	Links   int
	Samples []Change
}

// Change is how one row's link differs. If the user may not read the link, it has only Row.
type Change struct {
	Row         int
	ShortURL    string
	Differences []link.Difference
}

// Sample is one of the first links that a sheet asks for.
type Sample struct {
	Row                            int
	LongURL, Alias, Channel, Title string
	ExternalID                     string
	Tags                           []string
	ExpiresAt                      time.Time
}

// KeepingFirstError returns a watcher of remarks alone, which also stores the first row's error in first.
func (w Watcher) KeepingFirstError(first **fault.Error) Watcher {
	return Watcher{Remark: func(r Remark) {
		*first = cmp.Or(*first, r.Err)
		w.TellRemark(r)
	}}
}
