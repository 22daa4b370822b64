package shorten

import (
	"context"
	"iter"

	"duan/internal/files"
	"duan/internal/lib/fault"
	"duan/internal/lib/sheet"
	"duan/internal/link"
)

// inFlight is how many batches are sent at once. It is twice what the service
// puts in one commit, so that it has the next while it answers the last.
const inFlight = 8

// linker gets rows their links.
type linker interface {
	// prepare is called for each wanted link in the sheet's order, before it is sent.
	prepare(row *sheet.Row, w *wantedLink)
	// send sets made in each. It is called for several batches at once.
	send(ctx context.Context, wanted []wantedLink, waiting func(*fault.Error)) error
}

// wantedLink is the link of one row for one channel.
type wantedLink struct {
	row     int
	request link.Request
	// held is the short URL that an earlier run wrote in the row, or "".
	held string
	// mayKeep is false if the row is to get another link than the one that it holds.
	mayKeep bool

	// slot and sync are set in a campaign.
	slot *slot
	sync link.SyncLink

	made files.Made
	// changed is set if an earlier link was updated.
	changed bool
	// note is what the user should know of the link, if anything.
	note fault.Note
}

// failure returns why the row cannot have this link, or nil.
func (w *wantedLink) failure() error {
	switch made := w.made; {
	case made.Err != nil:
		return made.Err
	case made.Status == link.StatusDeleted:
		return errEarlierLinkDeleted.New(made.ShortURL)
	case !made.Status.Live():
		return errEarlierLinkStopped.New(made.ShortURL, string(made.Status))
	}
	return nil
}

// remark returns a note on the link, or the zero one. In a second send, every row's link is meant to be replaced.
func (w *wantedLink) remark(isSecondSend bool) fault.Note {
	isReplaced := w.held != "" && w.made.ShortURL != "" && w.held != w.made.ShortURL
	if w.note.IsZero() && isReplaced && !isSecondSend {
		return noteLinkChanged.New(w.held, w.made.ShortURL)
	}
	return w.note
}

// batch is some rows on their way to the service.
type batch struct {
	rows []batchRow
	// links has one for each channel of each row that has no error.
	links []wantedLink
	bytes int
	// answers has the service's for each link, when they are only looked up.
	answers []link.Synced
}

type batchRow struct {
	number int
	err    error
	// warning is a doubt about a row that gets its links all the same.
	warning fault.Note
	// held has the row's cell in each column of links.
	held []string
}

// eachRow returns the rows with their links. A row with an error has none.
func (b *batch) eachRow() iter.Seq2[*batchRow, []wantedLink] {
	return func(yield func(*batchRow, []wantedLink) bool) {
		rest := b.links
		for i := range b.rows {
			row := &b.rows[i]
			count := len(row.held)
			if row.err != nil {
				count = 0
			}
			if !yield(row, rest[:count]) {
				return
			}
			rest = rest[count:]
		}
	}
}

// batches reads the sheet in batches that the service takes.
func (s *source) batches(ctx context.Context, prepare func(*sheet.Row, *wantedLink)) iter.Seq2[*batch, error] {
	return func(yield func(*batch, error) bool) {
		b := new(batch)
		for row, err := range s.rows(ctx) {
			if err != nil {
				yield(nil, err)
				return
			}
			s.addRow(b, row, prepare)
			if (len(b.rows)+1)*s.options.linksOfRow() > link.MaxBatch || b.bytes > files.BatchBytes/2 {
				next := &batch{rows: make([]batchRow, 0, len(b.rows)), links: make([]wantedLink, 0, len(b.links))}
				if !yield(b, nil) {
					return
				}
				b = next
			}
		}
		yield(b, nil)
	}
}

func (s *source) addRow(b *batch, row *sheet.Row, prepare func(*sheet.Row, *wantedLink)) {
	requests, err := s.requests(row)
	added := batchRow{number: row.Number, err: err, held: s.results.held(row)}
	size := 0
	for i := range requests {
		b.links = append(b.links, wantedLink{row: row.Number, request: requests[i], held: added.held[i]})
		prepare(row, &b.links[len(b.links)-1])
		size += sizeOf(&requests[i])
	}
	if err == nil {
		added.warning = s.warning(row, &requests[0])
	}
	b.rows = append(b.rows, added)
	// A request's texts are parts of its row's, and so keep all of that in memory.
	b.bytes += max(size, row.Memory()/2)
}
