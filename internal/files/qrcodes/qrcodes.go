// Package qrcodes puts the QR codes of many links in a ZIP file.
package qrcodes

import (
	"archive/zip"
	"cmp"
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"duan/internal/lib/fault"
	"duan/internal/lib/qr"
	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/service/query"
	"duan/internal/store"
)

// MaxCodes is the most codes in one file.
const MaxCodes = 20_000

var (
	errNoLinks = fault.Define("no-links-for-codes", fault.NotFound, "no link matches, so there are no codes")
	errTooMany = fault.Define1[int]("too-many-codes", fault.InvalidField,
		"more than {max} links match; take a part of them, such as one channel")
)

// Style is how the codes are drawn.
type Style struct {
	Format  qr.Format
	Size    int
	Options qr.Options
	// Logo is the server's, or nil.
	Logo *qr.Logo
	// Source, if set, is added to each address as its utm_source.
	Source string
}

// Set is the links whose codes go in a file.
type Set struct {
	style Style
	codes []code
}

type code struct {
	shortURL string
	// names are what its file can be called, the best first.
	names [3]string
}

// Find returns the links that match a filter, oldest first, less deleted ones.
// It refuses now what would otherwise fail in the middle of the file.
func Find(ctx context.Context, links *query.Service, site *link.Site, actor accounts.Actor, filter link.Filter, style Style) (*Set, error) {
	set := &Set{style: style}
	err := links.Walk(ctx, actor, filter, func(rows []*store.Row) error {
		for _, row := range rows {
			if !row.Deleted {
				set.codes = append(set.codes, code{shortURL: site.ShortURL(row.Ref), names: namesOf(row)})
			}
		}
		if len(set.codes) > MaxCodes {
			return errTooMany.New(MaxCodes)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(set.codes) == 0 {
		return nil, errNoLinks.New()
	}
	slices.Reverse(set.codes)
	_, err = set.draw(set.codes[0])
	return set, err
}

func namesOf(row *store.Row) [3]string {
	if !link.IsCustomerID(row.ExternalID) {
		name := fileName(row.Code)
		return [3]string{name, name, name}
	}
	id := row.ExternalID
	return [3]string{fileName(id), fileName(id, row.Channel), fileName(id, row.Channel, row.Code)}
}

// deviceName matches the names that Windows keeps for itself.
var deviceName = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)

// fileName joins texts into a name that every system takes, and that is in no folder.
func fileName(parts ...string) string {
	const maxBytes = 180
	name := strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "-")
	name = strings.Map(func(r rune) rune {
		if strings.ContainsRune(`/\:*?"<>|`, r) || !unicode.IsPrint(r) {
			return '_'
		}
		return r
	}, strings.ToValidUTF8(name[:min(len(name), maxBytes)], ""))
	if strings.HasPrefix(name, ".") || deviceName.MatchString(name) {
		return "_" + name
	}
	return name
}

// fileNames gives each code the first of its names that no other wants, ignoring case as some systems do.
func (s *Set) fileNames() []string {
	var wanted [3]map[string]int
	for nth := range wanted {
		wanted[nth] = make(map[string]int)
		for _, c := range s.codes {
			wanted[nth][strings.ToLower(c.names[nth])]++
		}
	}
	names := make([]string, len(s.codes))
	given := make(map[string]bool)
	for i, c := range s.codes {
		nth := 0
		for nth < len(c.names)-1 && wanted[nth][strings.ToLower(c.names[nth])] > 1 {
			nth++
		}
		name := c.names[nth]
		for n := 2; given[strings.ToLower(name)]; n++ {
			name = fmt.Sprintf("%s (%d)", c.names[nth], n)
		}
		given[strings.ToLower(name)] = true
		names[i] = name + "." + string(s.style.Format)
	}
	return names
}

func (s *Set) draw(c code) ([]byte, error) {
	address, err := link.WithSource(c.shortURL, s.style.Source)
	if err != nil {
		return nil, err
	}
	return qr.Image(address, s.style.Format, s.style.Size, s.style.Options, s.style.Logo)
}

// WriteZip writes a file with an image for each link, named by its id or else its code.
func (s *Set) WriteZip(ctx context.Context, out io.Writer, now time.Time) error {
	method := zip.Deflate
	if s.style.Format == qr.PNG {
		method = zip.Store // it is compressed already
	}
	archive := zip.NewWriter(out)
	for i, name := range s.fileNames() {
		image, err := s.draw(s.codes[i])
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		file, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: method, Modified: now})
		if err != nil {
			return err
		}
		if _, err := file.Write(image); err != nil {
			return err
		}
	}
	return archive.Close()
}
