package link

import (
	"strings"
	"testing"
	"unicode"

	"duan/internal/lib/fault"
)

var goodAliases = []string{
	"a", "Spring-Sale_2~", "docs/v1.2/a..b", ".hidden", "-a", "apis", "API", "robots.txt/a", "a/api",
	"短链接", "二〇二六", "हिन्दी", "ที่นี่", "مرحبا٣", "コーヒー", strings.Repeat("a", MaxAlias),
	"🎉", "👍🏽", "❤\ufe0f", "‼\ufe0f", "1\ufe0f\u20e3", "🇨🇳", "👩\u200d💻", "🏳\ufe0f\u200d🌈",
	"🏴\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F",
}

func TestAliasesAreKeptAsTyped(t *testing.T) {
	for _, alias := range goodAliases {
		if got, err := CleanAlias(alias); got != alias || err != nil {
			t.Errorf("%q gave %q, %v", alias, got, err)
		}
	}
}

func TestAliasesAreComposedBeforeTheyAreMeasured(t *testing.T) {
	got, err := CleanAlias(strings.Repeat("e\u0301", 127))
	if got != strings.Repeat("é", 127) || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestRefusedAliasesNameTheCause(t *testing.T) {
	for cause, inputs := range map[string][]string{
		"empty":    {""},
		"UTF-8":    {"a\xff"},
		"too long": {strings.Repeat("a", MaxAlias+1), strings.Repeat("短", 86)},
		"reserved": {"api", "api/x", "-", "-/x", ".well-known", ".well-known/x", "robots.txt", "favicon.ico"},
		"ends in":  {"a.", "a/", "a/..", "."},
		"rewrite":  {"/a", "a//b", "./a", "a/../b"},
		"character": {
			" a", "a b", "a+", "a%41", "a?b", "a#b", `a\b`, "a\n", "好。", "€", "\u0301a", "a\u200bb",
			"a\u200db", "🎉\u200d", "a\ufe0f", "1\ufe0f", "\u3164", "a\U000E0067", "a\u202eb",
		},
	} {
		for _, input := range inputs {
			if got, err := CleanAlias(input); !refusedFor(err, fault.InvalidAlias, "alias", cause) {
				t.Errorf("%+q gave %q, %v; want a refusal that says %q", input, got, err, cause)
			}
		}
	}
}

func TestFoldedNamesNeverChange(t *testing.T) {
	for code, want := range map[string]string{
		"Sale-1": "sale-1", "ΟΔΟΣ/οδος": "οδοσ/οδοσ", "STRAẞE": "straße", "İıI": "İıi", "ſµǅ": "sμǆ", "ꭰᎠ": "ᎠᎠ", "短": "短",
	} {
		if got := Fold(code); got != want {
			t.Errorf("%q folds to %q, want %q", code, got, want)
		}
	}
}

func TestFoldJoinsExactlyTheCasesOfEachCharacter(t *testing.T) {
	for r := range unicode.MaxRune + 1 {
		folded := foldRune(r)
		if folded != foldRune(unicode.SimpleFold(r)) || folded != r && !strings.EqualFold(string(r), string(folded)) {
			t.Errorf("%U folds to %U", r, folded)
		}
	}
}

func TestTrimCodeDropsWhatAppsAttach(t *testing.T) {
	for visited, want := range map[string]string{
		"abc/": "abc", "abc.,;:!?)": "abc", "abc]>'\"": "abc", "短。，！）”…～": "短", "abc \u3000\u200b": "abc",
		"a.b/c": "a.b/c", "abc+.": "abc+", "a-_~": "a-_~", "...": "",
	} {
		var got string
		allocations := testing.AllocsPerRun(1, func() { got = TrimCode(visited) })
		if got != want || allocations != 0 {
			t.Errorf("%q gave %q in %v allocations, want %q in none", visited, got, allocations, want)
		}
	}
}

func TestEscapeCodeKeepsSlashes(t *testing.T) {
	for code, want := range map[string]string{"aZ9-_.~/b": "aZ9-_.~/b", "短/a": "%E7%9F%AD/a", "a %?#+": "a%20%25%3F%23%2B"} {
		if got := EscapeCode(code); got != want {
			t.Errorf("%q gave %q, want %q", code, got, want)
		}
	}
}
