package shorten

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/bits-and-blooms/bloom/v3"

	"duan/internal/files"
	"duan/internal/files/layout"
	"duan/internal/lib/fault"
	"duan/internal/lib/sheet"
	"duan/internal/link"
)

// reuser is the linker of a sheet with no campaign, where a row gets the link that has the same fields.
//
// A row of an earlier result keeps the link that it holds, since that may have been sent.
// So rows can be sorted, added and removed before the next run.
type reuser struct {
	source  *source
	service *service
	// seen finds a row that was copied with its link, where each row must have its own.
	// After a false alarm, the row's idempotency key decides.
	seen *bloom.BloomFilter
}

// maxSeen keeps the filter to 14 MiB.
const maxSeen = 4_000_000

func newReuser(source *source, service *service, rows int) *reuser {
	r := &reuser{source: source, service: service}
	if source.options.Distinct && source.results.hasEarlierLinks() {
		links := min(rows*source.options.linksOfRow(), maxSeen)
		r.seen = bloom.NewWithEstimates(uint(max(links, 1000)), 1e-6)
	}
	return r
}

func (r *reuser) prepare(row *sheet.Row, w *wantedLink) {
	o := &r.source.options
	w.mayKeep = w.held != "" && (r.seen == nil || !r.seen.TestAndAddString(w.held))
	if o.Distinct {
		w.request.Reuse = new(false)
	}
	_, hasLifetime := r.source.lifetime(row)
	if r.service.settings.Reuse != "always" || o.Distinct || hasLifetime || o.Editable || o.Campaign != "" {
		w.request.IdempotencyKey = r.source.fieldsKey(row, w.request)
	} else {
		w.request.KeepEarlier = true
	}
}

// fieldsKey is an idempotency key made from a request's fields. It does not depend on other rows,
// so correcting one row makes no duplicates of the rest. Under --distinct it also covers the row's
// number and cells. Keys are stored, so a row that had one must always get the same.
func (s *source) fieldsKey(row *sheet.Row, r link.Request) string {
	length, _ := s.lifetime(row)
	if length != 0 {
		r.ExpiresAt = time.Time{}
	}
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %q %q %q %q %q %d %d %d %t", s.options.Campaign, r.LongURL, r.Alias, r.Domain, r.Channel, r.Title, r.Tags,
		r.ExpiresAt.Unix(), length, r.MaxVisits, r.Secret)
	if r.ExternalID != "" {
		fmt.Fprintf(hash, " id %q", r.ExternalID)
	}
	if r.Editable || len(r.Metadata) > 0 {
		fmt.Fprintf(hash, " %t %q", r.Editable, r.Metadata.Entries())
	}
	if s.options.Distinct {
		fmt.Fprintf(hash, " %d", row.Number)
		row = s.results.without(row)
		for _, c := range row.Cells[:row.Width()] {
			fmt.Fprintf(hash, " %q", c.Text)
		}
	}
	return "bulk " + base64.RawURLEncoding.EncodeToString(hash.Sum(nil)[:18])
}

func (r *reuser) send(ctx context.Context, wanted []wantedLink, waiting func(*fault.Error)) error {
	var missing []*wantedLink
	var requests []link.Request
	for i := range wanted {
		w := &wanted[i]
		kept, err := r.keep(ctx, w)
		if err != nil {
			return err
		}
		if !kept {
			missing = append(missing, w)
			requests = append(requests, w.request)
		}
	}
	if len(requests) == 0 {
		return nil
	}
	made, err := files.Retry(ctx, waiting, func() ([]files.Made, error) { return r.service.Create(ctx, requests) })
	if err != nil {
		return err
	}
	for i, w := range missing {
		w.made = made[i]
	}
	return nil
}

// keep gives a row the link that it holds, if that is still the row's.
func (r *reuser) keep(ctx context.Context, w *wantedLink) (kept bool, err error) {
	if !w.mayKeep {
		return false, nil
	}
	view, err := r.service.lookUp(ctx, w.held)
	if view == nil || err != nil {
		return false, err
	}
	request := &w.request
	hasOtherID := request.ExternalID != "" && view.ExternalID != "" && view.ExternalID != request.ExternalID
	if hasOtherID || !r.service.sameTarget(view, request) {
		return false, nil
	}
	w.made = files.Made{ShortURL: view.ShortURL, Status: view.Status, Reused: true}
	if !r.sameSettings(view, request) {
		w.note = noteLinkKept.New(w.held)
	}
	return true, nil
}

// sameSettings reports whether a link has the settings that a request asks foasked.
func (r *reuser) sameSettings(view *link.View, asked *link.Request) bool {
	lacksTag := slices.ContainsFunc(asked.Tags, func(tag string) bool { return !slices.Contains(view.Tags, tag) })
	// A length such as 7d ends later at each run, so only a later end is a difference.
	outlives := !asked.ExpiresAt.IsZero() && (view.ExpiresAt.IsZero() || view.ExpiresAt.After(asked.ExpiresAt))
	_, isDated := r.source.layout.Columns[layout.Expires]
	redated := isDated && !view.ExpiresAt.Equal(asked.ExpiresAt) && asked.IdempotencyKey == ""
	lacksID := asked.ExternalID != "" && view.ExternalID == ""
	lacksMore := asked.Editable && !view.Editable || len(asked.Metadata) > 0 && !maps.Equal(view.Metadata, asked.Metadata)
	return view.Title == asked.Title && view.MaxVisits == asked.MaxVisits && !lacksTag && !lacksID && !outlives && !redated && !lacksMore
}
