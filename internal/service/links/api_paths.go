package links

import (
	"context"

	"duan/internal/link"
	"duan/internal/store"
)

// pathStep is how many links are read at a time from below an API's path.
const pathStep = 100

// HiddenByAPI returns the short URL of a link that is active, or is yet to start, at
// a path where an API answers in its place. It returns "" if there is none.
func (s *Service) HiddenByAPI(ctx context.Context) (string, error) {
	domains := append([]string{""}, s.site.Domains()...)
	for _, path := range s.apiPaths {
		for _, domain := range domains {
			row, err := s.firstLiveAt(ctx, domain, path)
			if err != nil {
				return "", err
			}
			if row != nil {
				return s.site.ShortURL(row.Ref), nil
			}
		}
	}
	return "", nil
}

// firstLiveAt relies on codes with a slash being stored as they are, and so side by side.
func (s *Service) firstLiveAt(ctx context.Context, domain string, path link.APIPath) (*store.Row, error) {
	from := s.Keys.ID(link.Ref{Domain: domain, Code: string(path)})
	to := from + "\x00"
	if path.IsPrefix() {
		to = from + "\xff" // No UTF-8 has this byte.
	}
	for {
		rows, err := s.store.Between(ctx, from, to, pathStep)
		if err != nil || len(rows) == 0 {
			return nil, err
		}
		for _, row := range rows {
			if s.Status(&row.Link).Live() {
				return row, nil
			}
		}
		from = rows[len(rows)-1].ID + "\x00"
	}
}
