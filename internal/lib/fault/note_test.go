package fault

import (
	"slices"
	"testing"
)

var noteTestColumn = DefineNote2[string, int]("test-column", "{heading:3q} is used in {rows} rows")

func TestANoteCarriesItsValuesAndIsNoCause(t *testing.T) {
	note := noteTestColumn.New("Alias", 7)
	if note.String() != `"Ali" is used in 7 rows` || note.Name() != "test-column" {
		t.Errorf("the note %s says %s", note.Name(), note)
	}
	if got := Wording("{rows} 行：{heading}").Fill(note.Values()); got != "7 行：Ali" {
		t.Errorf("another wording gives %q", got)
	}
	kind := noteTestColumn.Definition
	if !slices.Contains(NoteCatalogue(), kind) || slices.Contains(Catalogue(), kind) {
		t.Error("the note is in the wrong catalogue")
	}
}
