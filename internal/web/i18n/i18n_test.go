package i18n

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"
)

var (
	// uses finds the messages in each kind of source file.
	uses = map[string]*regexp.Regexp{
		".go":   regexp.MustCompile(`i18n\.Message\(("(?:[^"\\]|\\.)*")\)`),
		".html": regexp.MustCompile(`(?:[{( ]t|\.T) ("(?:[^"\\]|\\.)*")`),
	}
	verbs = regexp.MustCompile(`%.`)
)

// usedMessages returns each message of the other packages, and a file that has it.
func usedMessages(t *testing.T) map[Message]string {
	used := make(map[Message]string)
	err := filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		use := uses[filepath.Ext(path)]
		if err != nil || use == nil || strings.HasSuffix(path, "_test.go") || filepath.Base(filepath.Dir(path)) == "i18n" {
			return err
		}
		text, err := os.ReadFile(path)
		for _, match := range use.FindAllStringSubmatch(string(text), -1) {
			message, err := strconv.Unquote(match[1])
			if err != nil {
				return err
			}
			used[Message(message)] = path
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return used
}

func TestEveryMessageHasBothTranslationsWithItsVerbs(t *testing.T) {
	isChinese := func(r rune) bool { return unicode.Is(unicode.Han, r) }
	for message, path := range usedMessages(t) {
		for _, l := range Languages[1:] {
			said := l.Say(message)
			if !strings.ContainsFunc(said, isChinese) {
				t.Errorf("%s: %q is not translated into %s", path, message, l)
			} else if !slices.Equal(verbs.FindAllString(said, -1), verbs.FindAllString(string(message), -1)) {
				t.Errorf("%s: %q has other verbs than %q", path, said, message)
			}
		}
	}
}

func TestEveryTranslationIsUsed(t *testing.T) {
	used := usedMessages(t)
	for message := range translations() {
		if used[message] == "" {
			t.Errorf("nothing says %q", message)
		}
	}
}

func TestTheCookieComesBeforeTheBrowsersLanguages(t *testing.T) {
	for _, c := range []struct {
		cookie, accepted string
		want             Language
	}{
		{"", "", English}, {"", "de", English}, {"", "en-US,zh;q=0.5", English}, {"", "zh;;;=", English},
		{"", "zh", Simplified}, {"", "zh-CN,en;q=0.5", Simplified}, {"fr", "zh-SG", Simplified},
		{"", "zh-TW", Traditional}, {"", "zh-HK,zh;q=0.9", Traditional},
		{"en", "zh-CN", English}, {"zh-Hant", "en", Traditional},
	} {
		if got := Choose(c.cookie, c.accepted); got != c.want {
			t.Errorf("Choose(%q, %q) = %s, want %s", c.cookie, c.accepted, got, c.want)
		}
	}
}

func TestASentenceInChineseEndsInOneFullStop(t *testing.T) {
	for _, phrase := range []string{"好", "好。"} {
		if got := Simplified.sentence(phrase); got != "好。" {
			t.Errorf("%q became %q", phrase, got)
		}
	}
}
