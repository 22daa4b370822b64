package link

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// MaxAlias is the most bytes that an alias may have in NFC.
const MaxAlias = 255

const (
	aliasSigns = "-_.~/"
	// attachedSigns end a sentence, a bracket or emphasis. "+" is not among
	// them, because it asks for the preview.
	attachedSigns = `/.,;:!?()[]{}<>'"*` + "`～＜＞"
)

// Characters that are invisible alone and combine emoji into one.
const (
	joiner     = '\u200D'
	textStyle  = '\uFE0E'
	emojiStyle = '\uFE0F'
	blackFlag  = '\U0001F3F4'
	firstTag   = '\U000E0020'
	cancelTag  = '\U000E007F'
)

// CleanAlias returns the alias in NFC. One that could not be visited as typed,
// or could capture another link's visitors, is refused and never altered.
func CleanAlias(input string) (string, error) {
	if input == "" {
		return "", errAliasEmpty.New().In("alias")
	}
	if !utf8.ValidString(input) {
		return "", errAliasNotUTF8.New().In("alias")
	}
	alias := norm.NFC.String(input)
	if len(alias) > MaxAlias {
		return "", errAliasTooLong.New(len(alias), MaxAlias).In("alias")
	}
	var previous rune
	for i, r := range alias {
		next, _ := utf8.DecodeRuneInString(alias[i+utf8.RuneLen(r):])
		if !fitsAlias(previous, r, next) {
			return "", errAliasBadCharacter.New(string(r)).In("alias")
		}
		previous = r
	}
	if Reserved(alias) {
		return "", errAliasReserved.New(alias).In("alias")
	}
	if trimmed := TrimCode(alias); trimmed != alias {
		return "", errAliasBadEnding.New(alias[len(trimmed):]).In("alias")
	}
	for segment := range strings.SplitSeq(alias, "/") {
		if segment == "" || segment == "." || segment == ".." {
			return "", errAliasBadSlashes.New().In("alias")
		}
	}
	return alias, nil
}

// fitsAlias reports whether r may stand between its neighbours. Invisible
// characters pass only inside an emoji, since elsewhere they would make two
// aliases that look the same.
func fitsAlias(previous, r, next rune) bool {
	switch {
	case r < utf8.RuneSelf:
		return keptInCode[r]
	case r == joiner:
		return (previous == emojiStyle || unicode.Is(emoji, previous)) && unicode.Is(emoji, next)
	case r == emojiStyle || r == textStyle:
		const keycap = '\u20E3'
		return unicode.Is(emoji, previous) || unicode.IsDigit(previous) && next == keycap
	case firstTag <= r && r <= cancelTag:
		return previous == blackFlag || firstTag <= previous && previous < cancelTag
	case unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector):
		return false
	case unicode.IsMark(r): // Many scripts write their vowels as marks.
		return unicode.In(previous, unicode.L, unicode.M, unicode.Nd)
	}
	return unicode.In(r, unicode.L, unicode.Nd, unicode.Nl, emoji)
}

// Reserved reports whether a path, less its leading slash, is the service's own.
func Reserved(code string) bool {
	switch first, _, nested := strings.Cut(code, "/"); first {
	case "api", "-", ".well-known":
		return true
	case "robots.txt", "favicon.ico":
		return !nested
	}
	return false
}

// Fold applies Unicode simple case folding, so that aliases which differ only
// in case become equal. The result is stored, and can be half as long again as
// code.
func Fold(code string) string { return strings.Map(foldRune, code) }

func foldRune(r rune) rune {
	if r < utf8.RuneSelf {
		return unicode.ToLower(r)
	}
	if unicode.SimpleFold(r) == r { // Turkish İ and ı change case but do not fold.
		return r
	}
	upper := unicode.ToUpper(r)
	if unicode.Is(unicode.Cherokee, r) { // The one script that folds to capitals.
		return upper
	}
	return unicode.ToLower(upper)
}

// TrimCode drops what messaging apps and sentences attach to the end of a link:
// slashes, spaces and punctuation.
func TrimCode(code string) string { return strings.TrimRightFunc(code, isAttached) }

// VisitedCode returns the code that a visit means by its decoded path, and whether
// it asks for the preview. Chinese is written without spaces, so an app may take
// the rest of a message for part of the link. No code holds its punctuation.
func VisitedCode(path string) (code string, preview bool) {
	end := strings.IndexFunc(path, func(r rune) bool { return r >= utf8.RuneSelf && isAttached(r) && !isInvisible(r) })
	if end >= 0 {
		path = path[:end]
	}
	code, preview = strings.CutSuffix(TrimCode(path), "+")
	return TrimCode(code), preview
}

// isInvisible is true of joiners and the like, which can stand within an alias.
func isInvisible(r rune) bool { return unicode.Is(unicode.Cf, r) }

func isAttached(r rune) bool {
	return isBlank(r) || strings.ContainsRune(attachedSigns, r) ||
		r >= utf8.RuneSelf && unicode.IsPunct(r) && !unicode.Is(emoji, r)
}

// EscapeCode returns the code as it stands in a short URL: percent-encoded, with
// its slashes kept.
func EscapeCode(code string) string { return percentEncode(code, keptInCode) }
