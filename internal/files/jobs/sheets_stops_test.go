package jobs

import (
	"strings"
	"testing"

	"duan/internal/files/filestest"
	"duan/internal/files/shorten"
	"duan/internal/lib/sheet"
)

func TestChannelsThatAreForgottenOrRespelledStopARun(t *testing.T) {
	s := newSheets(t)
	s.send(customers, spring("tpyo?c={id}", "sms", "email"))
	for _, o := range []shorten.Options{
		spring("offer?c={id}"), spring("tpyo?c={id}", "SMS", "email"), updating(spring("offer?c={id}", "text")),
	} {
		s.wantRefused(customers, "", o, "other channels (email,sms)")
	}
	s.send(customers, spring("tpyo?c={id}", "wechat"))
	s.wantCount("spring", 9)
}

func TestAnEditedRowKeepsItsOwnOrdersLink(t *testing.T) {
	s := newSheets(t)
	o := spring("o/{order}")
	s.send("id,order,note\n1,A,new\n", o)
	both := s.send("id,order,note\n1,A,new\n1,C,new\n", o)
	if out := s.send("id,order,note\n1,C,paid\n", updating(o)); cellOf(out, "1,C", 3) != cellOf(both, "1,C", 3) {
		t.Errorf("%s became\n%s", both, out)
	}
	s.wantRefused("id,order,note\n1,D,new\n", "", updating(o), "unclear whether row 2 is new")
}

func TestAnEditedRowOfACustomerWithOneLinkMendsIt(t *testing.T) {
	s := newSheets(t)
	sent := s.send(customers, spring("shop/{city}"))
	move := strings.NewReplacer("Rome", "Oslo").Replace
	s.wantSent(move(customers), updating(spring("shop/{city}")), move(sent))
}

func TestAMendStopsAtAPersonOnSeveralRowsWithoutAnID(t *testing.T) {
	s := newSheets(t)
	o := shorten.Options{Campaign: "spring"}
	const sheet = "name,url\nAda,https://example.com/tpyo/a\nAda,https://example.com/tpyo/b\nBo,https://example.com/tpyo/c\n"
	fix := strings.NewReplacer("tpyo", "offer").Replace
	sent := s.send(sheet, o)
	s.wantRefused(fix(sheet), "", updating(o), "nothing shows whose is which")
	s.wantSent(fix(sent), updating(o), fix(sent))
}

func TestAnIDThatHasLostItsZerosStopsARun(t *testing.T) {
	s := newSheets(t)
	sent := s.send("id,name\n001,Ada\n002,Bo\n", spring("offer"))
	s.wantRefused(strings.ReplaceAll(sent, "\n00", "\n"), "", spring("offer"), `the customer "001"`)
}

func TestResultsReplaceNoFileThatHoldsOtherLinks(t *testing.T) {
	s := newSheets(t)
	sent := s.send(customers, spring("offer"))
	some, _, _ := strings.Cut(sent, "3,Cy")
	check := func(replaced, input string) error {
		return shorten.CheckReplace(t.Context(), s.backend, filestest.FileOf("a.csv", replaced), filestest.FileOf("b.csv", input), sheet.Options{})
	}
	must(t, check(some, sent))
	if err := check(sent, some); err == nil {
		t.Error("the only record of a link could be replaced")
	}
}
