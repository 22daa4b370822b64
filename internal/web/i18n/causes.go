package i18n

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"

	"duan/internal/lib/fault"
)

//go:embed causes.toml
var causesSource []byte

// wordings are how pages put one cause or note. English is empty if the API's will do.
type wordings struct {
	English     fault.Wording `toml:"en"`
	Simplified  fault.Wording `toml:"zh-Hans"`
	Traditional fault.Wording `toml:"zh-Hant"`
}

var causes = sync.OnceValue(func() (all map[fault.Name]wordings) {
	if err := toml.Unmarshal(causesSource, &all); err != nil {
		panic(err)
	}
	return all
})

// Wording returns the language's own wording of a cause or note, or "" if it has none.
func (l Language) Wording(name fault.Name) fault.Wording {
	switch l {
	case Simplified:
		return causes()[name].Simplified
	case Traditional:
		return causes()[name].Traditional
	}
	return causes()[name].English
}

// Explain returns an error as a sentence for a page.
func (l Language) Explain(e *fault.Error) string {
	return l.sentence(l.phrase(e.Cause(), e.Values(), e.Error()))
}

// Note returns a note as a sentence for a page.
func (l Language) Note(n fault.Note) string { return l.sentence(l.Phrase(n)) }

// Phrase returns a note that is to stand within a sentence.
func (l Language) Phrase(n fault.Note) string { return l.phrase(n.Name(), n.Values(), n.String()) }

// Value words one text of the value of that name, or returns it as it is.
func (l Language) Value(name, text string) string {
	return cmp.Or(string(l.Wording(fault.Name(name+":"+text))), text)
}

func (l Language) phrase(name fault.Name, values []fault.Value, english string) string {
	wording := cmp.Or(l.Wording(name), fault.EnglishOf(name))
	if wording == "" {
		return english
	}
	worded := slices.Clone(values)
	for i, v := range values {
		if v.Inner != nil {
			worded[i].Text = l.phrase(v.Inner.Cause(), v.Inner.Values(), v.Text)
		} else {
			worded[i].Text = l.Value(v.Name, v.Text)
		}
	}
	return wording.Fill(worded)
}

func (l Language) sentence(phrase string) string {
	if phrase == "" {
		return ""
	}
	if l != English {
		return strings.TrimSuffix(phrase, "。") + "。"
	}
	phrase = strings.TrimSuffix(phrase, ".") + "."
	// A sentence that starts with a host, a URL or the name duan keeps its small letter.
	word, _, _ := strings.Cut(phrase, " ")
	if word == "duan" || strings.ContainsAny(word, "./_") {
		return phrase
	}
	first, size := utf8.DecodeRuneInString(phrase)
	return string(unicode.ToUpper(first)) + phrase[size:]
}
