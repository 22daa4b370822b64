package dashboard

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/web/i18n"
)

// jargon is what only users of the commands or the API would know: a flag, a
// command, or a JSON name.
var jargon = regexp.MustCompile("--[a-z]|`|\\b[a-z]+[A-Z][A-Za-z]*\\b")

var slots = regexp.MustCompile(`\{[^}]*\}`)

// The catalogues hold the causes and notes of every package that a page can reach.
func TestEveryCauseAndNoteIsWordedForPagesInEachLanguage(t *testing.T) {
	isChinese := func(r rune) bool { return unicode.Is(unicode.Han, r) }
	for _, d := range append(fault.Catalogue(), fault.NoteCatalogue()...) {
		for _, l := range i18n.Languages {
			wording := l.Wording(d.Name())
			if l == i18n.English {
				wording = cmp.Or(wording, d.English())
			}
			prose := slots.ReplaceAllString(string(wording), "")
			if wording == "" || l != i18n.English && strings.Contains(prose, " ") && !strings.ContainsFunc(prose, isChinese) {
				t.Errorf("i18n/causes.toml lacks %s in %s", d.Name(), l)
			}
			if word := jargon.FindString(prose); word != "" {
				t.Errorf("%s in %s says %q, which pages' readers do not know; word it in i18n/causes.toml", d.Name(), l, word)
			}
			for _, name := range wording.Names() {
				if !slices.Contains(d.English().Names(), name) {
					t.Errorf("%s in %s names {%s}, which it does not carry", d.Name(), l, name)
				}
			}
		}
	}
}

func TestAnErrorIsWordedWithItsValuesAndItsFieldsLabel(t *testing.T) {
	_, long := link.CleanText("title", "abc", 2)
	_, comma := link.CleanAlias("a，b")
	rate := new(link.Link).Apply(&link.Edit{VisitRate: link.Some("fast")})
	for _, c := range []struct {
		err      error
		language i18n.Language
		want     string
	}{
		{long, i18n.English, "The Title is longer than 2 characters; shorten it."},
		{long, i18n.Simplified, "“标题”超过 2 个字符，请缩短。"},
		{comma, i18n.English, `The alias cannot have the character "，" there`},
		{rate, i18n.Traditional, "「fast」不是頻率"},
	} {
		if got := c.language.Explain(fault.Explain(c.err)); !strings.HasPrefix(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
