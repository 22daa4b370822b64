package csvsafe

import (
	"strings"
	"testing"
)

var formulas = []string{"=1+1", "+1", "-1", "@SUM(A1)", "＝1", "＋1", "－1", "＠a", "\t=1", "\r=1", "\n=1", "  =1", "'=1"}

func TestFormulasBecomeText(t *testing.T) {
	for _, text := range formulas {
		if got := Cell(text); got != "'"+text {
			t.Errorf("Cell(%q) = %q", text, got)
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
	f.Fuzz(func(t *testing.T, text string) {
		cell := Cell(text)
		if strings.IndexAny(strings.TrimLeft(cell, " "), "=+-@\t\r\n") == 0 || Restore(cell) != text {
			t.Errorf("%q is written %q and restored as %q", text, cell, Restore(cell))
		}
	})
}
