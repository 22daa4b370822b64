// Package i18n holds the words of duan's pages in English, Simplified Chinese and
// Traditional Chinese. A message is known by its English text.
package i18n

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/language"
)

// Language is a tag such as zh-Hans.
type Language string

// The languages.
const (
	English     Language = "en"
	Simplified  Language = "zh-Hans"
	Traditional Language = "zh-Hant"
)

// Languages lists them all, English first.
var Languages = []Language{English, Simplified, Traditional}

// Cookie is the name of the cookie that holds a choice of language.
const Cookie = "duan_language"

// Message is English text that has translations. The tests find every message
// by the forms i18n.Message("...") in Go and t "..." in templates.
type Message string

//go:embed messages.toml
var source []byte

// translations holds each message in Simplified and Traditional Chinese.
var translations = sync.OnceValue(func() (all map[Message][2]string) {
	if err := toml.Unmarshal(source, &all); err != nil {
		panic(err)
	}
	return all
})

var matcher = language.NewMatcher([]language.Tag{language.English, language.SimplifiedChinese, language.TraditionalChinese})

// Choose returns the language in the cookie, or else the best for a browser's
// Accept-Language.
func Choose(cookie, accepted string) Language {
	for _, l := range Languages {
		if string(l) == cookie {
			return l
		}
	}
	if !strings.Contains(accepted, "zh") {
		return English
	}
	tags, _, _ := language.ParseAcceptLanguage(accepted[:min(len(accepted), 200)])
	// One at a time, or the matcher would prefer the exact zh of "zh-HK,zh".
	for _, tag := range tags {
		if _, best, confidence := matcher.Match(tag); confidence >= language.High {
			return Languages[best]
		}
	}
	return English
}

// Name returns what a language calls itself.
func (l Language) Name() string {
	return map[Language]string{English: "English", Simplified: "简体中文", Traditional: "繁體中文"}[l]
}

// Say returns a message in the language, or as it is if there is no translation.
func (l Language) Say(m Message) string {
	if l == English {
		return string(m)
	}
	switch both, known := translations()[m]; {
	case !known:
		return string(m)
	case l == Simplified:
		return both[0]
	default:
		return both[1]
	}
}
