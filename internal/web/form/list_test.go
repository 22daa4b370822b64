package form

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestAListIsSplitAsPeopleTypeIt(t *testing.T) {
	for typed, want := range map[string][]string{
		"":                      nil,
		"a、b，c , d,,":           {"a", "b", "c", "d"},
		`"Smith, John", new`:    {"Smith, John", "new"},
		"“张三、李四”，促销":            {"张三、李四", "促销"},
		`12" disc, "open, end`:  {`12" disc`, `"open`, "end"},
		`"big" sale, "a ""b"""`: {`"big" sale`, `a "b"`},
	} {
		if got := SplitList(typed); !slices.Equal(got, want) {
			t.Errorf("%q gives %q, want %q", typed, got, want)
		}
	}
}

func TestAnyListSurvivesItsField(t *testing.T) {
	random, letters := rand.New(rand.NewPCG(1, 2)), []rune(`a中 ,，、"“”`)
	for range 2000 {
		var items []string
		for range 4 {
			item := make([]rune, 1+random.IntN(5))
			for i := range item {
				item[i] = letters[random.IntN(len(letters))]
			}
			if text := strings.TrimSpace(string(item)); text != "" {
				items = append(items, text)
			}
		}
		if got := SplitList(JoinList(items)); !slices.Equal(got, items) {
			t.Fatalf("%q came back as %q", items, got)
		}
	}
}
