package importer

import (
	"cmp"
	"slices"
	"strings"

	"duan/internal/files"
	"duan/internal/files/layout"
	"duan/internal/files/parse"
	"duan/internal/lib/fault"
	"duan/internal/link"
)

// hostOf returns the host of a short URL, or "" if it is only a code.
func hostOf(shortURL string) string {
	clean, err := link.CleanURL(shortURL, parse.WebSchemes)
	if err != nil {
		return ""
	}
	return link.SplitURL(clean).Host
}

// hosts follows which hosts a file's links are on. Two hosts that become one
// domain can have the same code, and the second link then cannot come in.
type hosts struct {
	site *link.Site
	// merged are other programs' hosts that the service lacks, and missing are the
	// further domains of duan's own export that it lacks.
	merged, missing files.NameList
	// oldDefaults are the lacking hosts of an own export's default domain.
	oldDefaults files.NameList
	// defaultTaken is set if a further domain of an own export is the default here.
	defaultTaken bool
}

func (h *hosts) lacks(host string) bool {
	_, ours := h.site.Find(host)
	return !ours
}

func (h *hosts) observe(e *sourceLink) {
	host := hostOf(e.cells[layout.ShortURL].URL())
	domain := e.text(fieldDomain)
	switch {
	case !e.own():
		others := append(e.customURLs(), cmp.Or(e.cells[layout.ShortURL].URL(), domain))
		for _, shortURL := range others {
			if host := hostOf(shortURL); h.lacks(host) {
				h.merged.Add(host)
			}
		}
	case domain == "" && h.lacks(host):
		h.oldDefaults.Add(host)
	case domain != "" && h.lacks(domain):
		h.missing.Add(domain)
	case domain == h.site.HostOf(""):
		h.defaultTaken = true
	}
}

// notes must follow the last observe.
func (h *hosts) notes() (notes []fault.Note) {
	missing := files.NameList{Names: slices.Clone(h.missing.Names), More: h.missing.More}
	if h.defaultTaken {
		for _, host := range h.oldDefaults.Names {
			missing.Add(host)
		}
	}
	if len(missing.Names) > 0 {
		notes = append(notes, noteDomainsMissing.New(missing.String()))
	}
	if len(h.merged.Names) > 0 {
		notes = append(notes, noteHostsMerged.New(h.merged.String(), h.site.HostOf("")))
	}
	return notes
}

// check refuses a link of duan's own export that would land among another domain's.
func (h *hosts) check(e *sourceLink) error {
	if !e.own() {
		return nil
	}
	domain := e.text(fieldDomain)
	if domain == "" && h.defaultTaken {
		domain = hostOf(e.cells[layout.ShortURL].URL())
	}
	if h.lacks(domain) {
		return errDomainMissing.New(domain)
	}
	return nil
}

// refOf returns where a record will land, with its code in lower case.
func (h *hosts) refOf(r *link.Record) link.Ref {
	domain, _ := h.site.Find(cmp.Or(r.Domain, hostOf(r.ShortURL))) // else the default
	return link.Ref{Domain: domain, Code: strings.ToLower(r.Code)}
}
