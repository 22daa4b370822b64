package links

import (
	"crypto/sha256"
	"encoding/base64"
	"strings"

	"duan/internal/link"
)

// Prefix replaces the start of destinations.
type Prefix struct {
	From string `json:"from" example:"https://shop.example/sale/"`
	To   string `json:"to" example:"https://shop.example/winter-sale/"`

	// id is short, and tells this replacement from others.
	id string
}

// cleanPrefix writes both texts as destinations are stored. One that is not yet
// a URL, such as "http://", stays as it is.
func (s *Service) cleanPrefix(p Prefix) (*Prefix, error) {
	for _, text := range []*string{&p.From, &p.To} {
		*text = strings.TrimSpace(*text)
		if *text == "" {
			return nil, errBlankPrefix.New().In("replacePrefix")
		}
		if clean, err := link.CleanURL(*text, s.rules.Schemes); err == nil {
			*text = clean
		}
	}
	sum := sha256.Sum256(append(s.digester.start(nil, 'p'), p.From+"\x00"+p.To...))
	p.id = base64.RawURLEncoding.EncodeToString(sum[:6])
	return &p, nil
}

// covers reports whether a link's destination is still to be replaced. If To
// only adds to From, one that starts with To is taken to be right already.
func (p *Prefix) covers(l *link.Link) bool {
	if strings.HasPrefix(p.To, p.From) && strings.HasPrefix(l.LongURL, p.To) {
		return false
	}
	return strings.HasPrefix(l.LongURL, p.From) && l.Replaced != p.id
}

func (p *Prefix) replace(longURL string) string { return p.To + longURL[len(p.From):] }

// mark keeps a new destination from being replaced again, as /a/a/x would be
// when /a/ becomes /.
func (p *Prefix) mark(l *link.Link) {
	if p.covers(l) {
		l.Replaced = p.id
	}
}
