package csvsafe

import (
	"strings"
	"testing"
)

var formulas = []string{"=1+1", "+1", "-1", "@SUM(A1)", "＝1", "＋1", "－1", "＠a", "  =1", "'=1"}

func TestFormulasBecomeText(t *testing.T) {
	for _, text := range formulas {
		if got := Cell(text); got != "'"+text {
			t.Errorf("Cell(%q) = %q", text, got)
		}
	}
}

func TestNoPieceOfACellIsAFormulaWhereRowsAreSplitElsewhere(t *testing.T) {
	for text, want := range map[string]string{
		"x;=1+1;y": "x;'=1+1;y", `x; "=1"`: `x;' "=1"`, "a\t@b": "a\t'@b", "\n=1": "'\n'=1", "a;'b": "a;''b", "a;b": "a;b",
	} {
		if got := Cell(text); got != want || Restore(got) != text {
			t.Errorf("%q is written %q and restored as %q", text, got, Restore(got))
		}
	}
}

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	for _, text := range []string{"", " ", "news", "a=b", "it's", "微信", "https://example.com/?a=-1"} {
		if Cell(text) != text || Restore(text) != text {
			t.Errorf("%q is written %q and read %q", text, Cell(text), Restore(text))
		}
	}
}

func FuzzCellsAreSafeAndRestored(f *testing.F) {
	for _, text := range formulas {
		f.Add(text)
	}
	f.Add("x;=1;\t'\n\"-")
	f.Fuzz(func(t *testing.T, text string) {
		cell := Cell(text)
		for piece := range strings.SplitSeq(cell, ";") {
			if strings.IndexAny(strings.TrimLeft(piece, " "), "=+-@\t\r\n") == 0 || Restore(cell) != text {
				t.Errorf("%q is written %q and restored as %q", text, cell, Restore(cell))
			}
		}
	})
}
