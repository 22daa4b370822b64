package parse

import (
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/publicsuffix"

	"duan/internal/lib/sheet"
	"duan/internal/link"
)

// The service takes whatever can be read as a URL. A cell was typed or pasted
// among others, so more is asked of it: it must hold one URL, and mean it.

// WebSchemes are the schemes of web pages.
var WebSchemes = link.Schemes{"http", "https"}

// Destination returns the one URL that a cell holds.
func Destination(cell sheet.Cell) (string, error) {
	text := cell.URL()
	switch {
	case text == "":
		return "", errRowWithoutURL.New()
	case cell.Computed:
		return "", errHyperlinkFromFormula.New()
	}
	if err := CheckOneURL(text); err != nil {
		return "", err
	}
	return text, CheckHyperlink(cell)
}

// CheckOneURL refuses text that the service would take for a URL, though it is none.
func CheckOneURL(text string) error {
	switch {
	case holdsSeveralURLs(text):
		return errSeveralURLs.New(text)
	case onlyLooksLikeURL(text):
		return errPlaceholder.New(text)
	}
	return nil
}

// CheckHyperlink refuses a cell that shows one URL and links to another, as
// happens when a cell is filled down or typed over.
func CheckHyperlink(cell sheet.Cell) error {
	if cell.Link == "" || cell.Link == cell.Text {
		return nil
	}
	shown, err := link.CleanURL(cell.Text, WebSchemes)
	if err != nil || !sheet.IsURL(cell.Text) && !startsWithKnownHost(cell.Text) {
		return nil // the text is a label
	}
	target, err := link.CleanURL(cell.Link, WebSchemes)
	if err == nil && essence(shown) == essence(target) {
		return nil
	}
	// A site's name is a fair label for any of its pages.
	site := link.SplitURL(shown)
	isName := !sheet.IsURL(cell.Text) && strings.Trim(site.Rest, "/") == ""
	if err == nil && isName && strings.HasSuffix("."+link.SplitURL(target).Host, "."+site.Host) {
		return nil
	}
	return errHyperlinkDiffers.New(cell.Text, cell.Link)
}

// essence returns a clean URL without its scheme, its escapes and the last slash of its path.
func essence(clean string) string {
	_, rest, _ := strings.Cut(clean, "://")
	end := strings.IndexAny(rest+"?", "?#")
	rest = strings.TrimSuffix(rest[:end], "/") + rest[end:]
	if plain, err := url.PathUnescape(rest); err == nil {
		return plain
	}
	return rest
}

// listMarks are what people put between the items of a list, other than spaces.
const listMarks = ",;|，；、"

var webScheme = regexp.MustCompile(`(?i)https?://`)

// holdsSeveralURLs lets a URL carry others, as in ?next=https://a,https://b.
func holdsSeveralURLs(text string) bool {
	if strings.ContainsFunc(text, unicode.IsSpace) {
		for i, word := range strings.Fields(text) {
			word = strings.TrimLeft(word, listMarks+"(<（")
			isBare := strings.Contains(word, "/") || i > 0 && !strings.Contains(text, "/")
			if i > 0 && (sheet.IsURL(word) || isBare && startsWithKnownHost(word)) {
				return true
			}
		}
	}
	const afterScheme = len("https:/")
	if len(text) <= afterScheme || !strings.Contains(text[afterScheme:], "://") {
		return false
	}
	second := webScheme.FindStringIndex(text[afterScheme:])
	if second == nil {
		return false
	}
	before := text[:afterScheme+second[0]]
	pastedTwice := before == text[len(before):]
	last := rune(before[len(before)-1])
	runTogether := !strings.ContainsAny(before, "?#") && (unicode.IsLetter(last) || unicode.IsDigit(last))
	return pastedTwice || runTogether || strings.TrimRight(before, listMarks) != before
}

var placeholders = strings.Fields("na none null nil tbd tba tbc todo unknown 无 無 暂无 暫無")

// IsPlaceholder reports whether text is one of the usual ways to say "nothing".
func IsPlaceholder(text string) bool {
	return len(text) < 16 && slices.Contains(placeholders, HeadingKey(text))
}

// onlyLooksLikeURL reports whether the service would make a host of text that is
// none, such as N.A. or 1.5.
func onlyLooksLikeURL(text string) bool {
	if _, rest, found := strings.Cut(text, "://"); found {
		return IsPlaceholder(rest)
	}
	clean, err := link.CleanURL(text, WebSchemes)
	if err != nil {
		return false // the service says why, or knows the scheme
	}
	parts := link.SplitURL(clean)
	if parts.Port != "" || strings.Trim(parts.Rest, "/") != "" {
		return false // a private network's host can end in anything
	}
	return IsPlaceholder(text) || !startsWithKnownHost(text)
}

// privateEndings are in common use, though no registry has them.
var privateEndings = strings.Fields("example test localhost local internal intranet lan corp home")

// startsWithKnownHost reports whether text starts with an IP address, or with a
// name that ends as hosts do.
func startsWithKnownHost(text string) bool {
	clean, err := link.CleanURL(text, WebSchemes)
	if err != nil {
		return false
	}
	host := strings.TrimSuffix(link.SplitURL(clean).Host, ".")
	if _, err := netip.ParseAddr(host); err == nil {
		return strings.HasPrefix(text, host)
	}
	suffix, isRegistry := publicsuffix.PublicSuffix(host)
	return isRegistry || strings.Contains(suffix, ".") || slices.Contains(privateEndings, suffix)
}
