package accounts

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"duan/internal/link"
)

// latinTwins replaces the Cyrillic and Greek letters that are drawn like Latin
// ones. Where a capital and its small letter look like different ones, the
// capital decides.
var latinTwins = strings.NewReplacer(
	"\u0430", "a", "\u0432", "b", "\u0441", "c", "\u0501", "d", "\u0435", "e", "\u043d", "h", "\u0456", "i",
	"\u0458", "j", "\u043a", "k", "\u043c", "m", "\u043e", "o", "\u0440", "p", "\u0455", "s", "\u0442", "t",
	"\u0445", "x", "\u0443", "y",
	"\u03b1", "a", "\u03b2", "b", "\u03b5", "e", "\u03b7", "h", "\u03b9", "i", "\u03ba", "k", "\u03bc", "m",
	"\u03bd", "n", "\u03bf", "o", "\u03c1", "p", "\u03c4", "t", "\u03c7", "x", "\u03c5", "y", "\u03b6", "z",
)

// Appearance returns the same text for names that look alike: those that differ
// in case, Unicode form, width, spacing, invisible characters or latinTwins.
func Appearance(name string) string {
	visible := strings.Map(dropInvisible, norm.NFKD.String(name))
	letters := norm.NFC.String(latinTwins.Replace(link.Fold(visible)))
	return strings.Join(strings.Fields(letters), " ")
}

func dropInvisible(r rune) rune {
	if unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
		return -1
	}
	return r
}

// cleanName returns a new user's or team's name as it is stored.
func cleanName(name string) (string, error) {
	name, err := link.CleanText("name", name, MaxName)
	if err != nil {
		return "", err
	}
	if strings.Trim(Appearance(name), "0123456789.") == "" || name == link.AllOwners {
		return "", errBadUserName.New().In("name")
	}
	return name, nil
}

// UserNamed returns the user with a name, or 0 for none. It takes no id.
func (a *Accounts) UserNamed(typed string) link.Owner {
	if r := a.findInMemory(typed); r.isUser() && idText(r.ID) != typed {
		return r.ID
	}
	return 0
}
