package shorten

import (
	"strings"
	"testing"

	"duan/internal/files/filestest"
)

func TestTheFirstRowIsAHeaderOnlyIfTheFileShowsIt(t *testing.T) {
	const twoRows = "Anna,13800000001\nBob,13800000002\n"
	byPhone := Options{Template: "example.com/{B}"}
	both := []string{"example.com/13800000001", "example.com/13800000002"}
	for name, c := range map[string]struct {
		text    string
		options Options
		links   []string
	}{
		"no header":                   {twoRows, byPhone, both},
		"one customer":                {"Anna,13800000001\n", byPhone, both[:1]},
		"unknown headings":            {"Kunde,Handy/Tel.1 x\n" + twoRows, Options{Template: byPhone.Template, Header: true}, both},
		"words above numbers":         {"Kunde,Handy\n" + twoRows, byPhone, both},
		"a title of two cells":        {"Report,June 2030\nKunde,Handy,Ort\nAnna,13800000001,Ulm\n", byPhone, both[:1]},
		"a cell like a column letter": {"B,13800000001\nBob,13800000002\n", byPhone, both},
		"a cell like a heading":       {"Shop,13800000001\nWebsite,13800000002\n", byPhone, both},
		"codes":                       {"Anna,A-1\nBob,A-2\n", byPhone, []string{"example.com/A-1", "example.com/A-2"}},
		"one column":                  {"Handy\n13800000001\n13800000002\n", Options{Template: "example.com/{A}"}, both},
		"a lone heading":              {"Landing page\nhttps://example.com/a\n", Options{}, []string{"https://example.com/a"}},
		"a title and a lone heading":  {"June\nSeite\nhttps://example.com/a\n", Options{}, []string{"https://example.com/a"}},
		"a heading over bare URLs":    {"Seite\nexample.com/a\n", Options{}, []string{"example.com/a"}},
	} {
		t.Run(name, func(t *testing.T) {
			j := bulk(t, filestest.FileOf("in.csv", c.text), c.options)
			j.WantLinks(t, c.links...)
			if strings.Contains(j.Said.String(), "row 1:") {
				t.Errorf("the first row failed: %s", &j.Said)
			}
		})
	}
}

func TestAFirstCustomerWithoutAURLFailsAsARow(t *testing.T) {
	j := bulk(t, filestest.FileOf("in.csv", "Anna,13800000001,\nBob,13800000002,https://example.com/b\n"), Options{})
	j.WantSaid(t, "row 1: the row has no URL")
}

func TestAFirstRowThatCouldBeEitherNeedsAFlag(t *testing.T) {
	file := filestest.FileOf("in.csv", "Anna,London\nBob,Paris\n")
	const template = "example.com/{B}"
	refused := bulk(t, file, Options{Template: template})
	refused.WantSaid(t, "--header or --no-header")
	refused.WantLinks(t)
	bulk(t, file, Options{Template: template, Header: true}).WantLinks(t, "example.com/Paris")
	bulk(t, file, Options{Template: template, NoHeader: true}).WantLinks(t, "example.com/London", "example.com/Paris")
}

func TestRowsThatAreUnlikeTheOthersAreReportedUnderATemplate(t *testing.T) {
	text := "name,id\nAnna,1\nBob,NaN\nCy,3\nDi,4\nTotal,8\n"
	j := bulk(t, filestest.FileOf("in.csv", text), Options{Template: "example.com/{id}"})
	j.WantSaid(t, `row 3: id is "NaN" where other rows have a number`, `row 6: it starts with "Total"`)
}

func TestIgnoredColumnsAreCopiedAndNotInterpreted(t *testing.T) {
	file := filestest.FileOf("in.csv", testdata(t, "own-columns.csv"))
	bulk(t, file, Options{}).WantSaid(t, `"Title", "Alias", "Expiration date"`, "--ignore")
	j := bulk(t, file, Options{Ignore: []string{"title", "C", "4"}})
	const renew = "https://example.com/renew/"
	j.WantLinks(t, renew+"a", renew+"b", renew+"c", renew+"d")
	if !strings.Contains(j.Out.String(), "Mr,John,jsmith,2026-11-30,"+renew+"a,S1") {
		t.Errorf("wrote\n%s", &j.Out)
	}
	bulk(t, file, Options{Ignore: []string{"Nickname"}}).WantSaid(t, `--ignore: there is no column "Nickname"`)
	two := filestest.FileOf("in.csv", "photo,page\nhttps://a.example/,https://b.example/\n")
	bulk(t, two, Options{Ignore: []string{"photo"}}).WantLinks(t, "https://b.example/")
}

func TestATemplateWithoutBracesGivesEachRowItsOwnLink(t *testing.T) {
	j := bulk(t, filestest.FileOf("in.csv", "name,phone\nMei,138\nMei,138\n"), Options{Template: "https://example.com/sale"})
	j.WantLinks(t, "https://example.com/sale", "https://example.com/sale")
	if first, second := j.Requests[0], j.Requests[1]; *first.Reuse || first.IdempotencyKey == second.IdempotencyKey {
		t.Errorf("the rows would share a link: %+v", j.Requests)
	}
	bulk(t, filestest.FileOf("in.csv", "name\nMei\n"), Options{Template: "order"}).WantSaid(t, "--template must be a URL")
}
