package fault

import (
	"errors"
	"fmt"
	"testing"
)

var (
	errTestName = Define2[string, int]("test-name", Conflict, "{name:4q} has {count} links; rename {name}")
	errTestRow  = Define1[*Error]("test-row", InvalidField, "the row failed: {why}")
)

func TestAnErrorCarriesItsValuesForOtherWordings(t *testing.T) {
	err := Explain(fmt.Errorf("wrapped: %w", errTestName.New("北京\n{count}", 3)))
	if want := `"北京\n{" has 3 links; rename 北京` + "\n{"; err.Error() != want {
		t.Errorf("the English is %q, want %q", err.Error(), want)
	}
	if got := Wording("{count} 个链接").Fill(err.Values()); got != "3 个链接" {
		t.Errorf("another wording gives %q", got)
	}
	if !errTestName.Is(err) || errTestRow.Is(err) || !Is(err, Conflict) {
		t.Errorf("the error has the cause %s and the reason %s", err.Cause(), err.Reason())
	}
	if inner := errTestRow.New(err).Values()[0].Inner; inner != err {
		t.Errorf("the inner error is %v", inner)
	}
}

func TestOneOfAThingIsSingularAndAUsersTextIsLeftAlone(t *testing.T) {
	values := []Value{{Name: "name", Text: "1 links"}, {Name: "a", Text: "1"}, {Name: "b", Text: "11"}}
	if got := Wording("{name}: {a} links, {b} links").Fill(values); got != "1 links: 1 link, 11 links" {
		t.Errorf("got %q", got)
	}
}

func TestBracesInAValueStayText(t *testing.T) {
	values := []Value{{Name: "a", Text: "{b}"}, {Name: "b", Text: "secret"}}
	if got := Wording("{a}").Fill(values); got != "{b}" {
		t.Errorf("got %q", got)
	}
}

func TestBlamingAFieldLeavesTheOriginalAlone(t *testing.T) {
	shared := errTestName.New("a", 1)
	if blamed := shared.In("name"); blamed.Field() != "name" || shared.Field() != "" {
		t.Errorf("the copy blames %q and the original %q", blamed.Field(), shared.Field())
	}
}

func TestAnUncodedErrorShowsNothingOfItself(t *testing.T) {
	if err := Explain(errors.New("password=hunter2")); !errStoreUnavailable.Is(err) || len(err.Values()) > 0 {
		t.Errorf("users are told %q", err)
	}
}

func TestAMistakeInADefinitionStopsTheProgram(t *testing.T) {
	for mistake, definition := range map[string]func(){
		"a name that is taken":     func() { Define("test-name", Conflict, "again") },
		"a value that is not said": func() { Define1[int]("test-unsaid", Conflict, "too many") },
		"a slot with no value":     func() { Define("test-unfilled", Conflict, "at most {max}") },
	} {
		t.Run(mistake, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("it was accepted")
				}
			}()
			definition()
		})
	}
}
