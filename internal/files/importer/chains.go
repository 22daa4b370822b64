package importer

import (
	"slices"
	"strings"

	"duan/internal/files/parse"
	"duan/internal/lib/fault"
	"duan/internal/link"
)

// The service refuses a destination that is one of its own short URLs. Other
// shorteners allow that, and such a link's code may be in print. So where the file
// has the link that is pointed at, the first gets the destination of the second.

const (
	// chainBytes bounds what is kept of the links that others point at. Past it,
	// the service refuses the pointing links, each by name.
	chainBytes = 16 << 20
	// chainCost is the bytes of one such link, apart from its texts.
	chainCost = 256
	// maxChain is the most links that are followed, which also ends a loop.
	maxChain = 20
)

// chains resolves links that point at other links of the same file.
type chains struct {
	hosts *hosts
	// targets has the links that are pointed at, by their code in lower case.
	targets map[link.Ref][]chainLink
	bytes   int
}

type chainLink struct {
	code string
	link.Hop
}

// pointedAt returns the link of this service that a destination names, if any.
func (c *chains) pointedAt(longURL string) (ref link.Ref, clean string, isOurs bool) {
	clean, err := link.CleanURL(longURL, parse.WebSchemes)
	if err != nil {
		return ref, "", false
	}
	ref, isOurs = c.hosts.site.Parse(clean)
	ref.Code = strings.TrimSuffix(ref.Code, "/")
	return ref, clean, isOurs
}

func folded(ref link.Ref) link.Ref {
	return link.Ref{Domain: ref.Domain, Code: strings.Clone(strings.ToLower(ref.Code))}
}

// observe is shown each destination in the first reading of the file.
func (c *chains) observe(longURL string) {
	ref, _, isOurs := c.pointedAt(longURL)
	if !isOurs || c.bytes > chainBytes/2 {
		return
	}
	if _, known := c.targets[folded(ref)]; !known {
		c.targets[folded(ref)] = nil
		c.bytes += chainCost + len(ref.Code)
	}
}

// collect is shown each record in the second.
func (c *chains) collect(r *link.Record) {
	ref := c.hosts.refOf(r)
	spellings, wanted := c.targets[ref]
	if !wanted || r.Deleted || c.bytes > chainBytes || c.hosts.lacks(hostOf(r.ShortURL)) {
		return
	}
	c.bytes += chainCost + len(r.Code) + len(r.LongURL) + r.BatchWeight()
	c.targets[ref] = append(spellings, chainLink{code: strings.Clone(r.Code), Hop: r.Hop()})
}

// resolve gives a record the destination at the end of its chain, and the limits
// on the way there. Where the chain leaves the file, the service goes on. A loop is left alone.
func (c *chains) resolve(r *link.Record) (notes []fault.Note) {
	if len(c.targets) == 0 {
		return nil
	}
	resolved := *r
	for range maxChain {
		ref, shortURL, isOurs := c.pointedAt(resolved.LongURL)
		spellings := c.targets[folded(ref)]
		if !isOurs || len(spellings) == 0 {
			*r = resolved
			return notes
		}
		// As in a visit, the exact code wins, and other spellings reach the first.
		next := spellings[max(0, slices.IndexFunc(spellings, func(l chainLink) bool { return l.code == ref.Code }))]
		notes = append(notes, resolved.Skip(shortURL, next.Hop)...)
	}
	return nil
}
