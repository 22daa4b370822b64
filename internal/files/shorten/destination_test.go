package shorten

import (
	"testing"

	"duan/internal/files/filestest"
	"duan/internal/files/parse"
	"duan/internal/lib/sheet"
)

func TestACellThatIsNotOneURLFailsItsRow(t *testing.T) {
	for _, text := range []string{
		"https://example.com/a, https://example.com/b", "https://example.com/a https://example.com/b",
		"https://example.com/a?x=1;https://example.com/b", "https://example.com/a，http://example.com/b",
		"https://example.com/a or www.example.org", "example.com/a example.org/b", "https://example.com/a\u00a0HTTP://b.org",
		"https://example.com/ahttps://example.com/a",
		"N.A.", "n.a", "t.b.d.", "1.5", "0.0", "scan.pdf", "http://N/A", "https://none",
	} {
		if got, err := parse.Destination(sheet.Cell{Text: text}); err == nil {
			t.Errorf("%q is taken for the URL %q", text, got)
		}
	}
}

func TestAURLMayHoldSpacesCommasAndOtherURLs(t *testing.T) {
	for _, text := range []string{
		"https://example.com/my file.pdf", "https://example.com/a,b", "https://example.com/?next=https://a.org,https://b.org",
		"https://example.com/web/2020/https://example.org/", "https://example.com/w_1,h_1/https://example.org/a.png",
		"example.com", "shop.example", "例子.中国", "wiki.acme/page", "192.0.2.1", "http://intranet/a", "mailto:a@example.com",
	} {
		if got, err := parse.Destination(sheet.Cell{Text: text}); err != nil || got != text {
			t.Errorf("%q gives %q, %v", text, got, err)
		}
	}
}

func TestACellThatShowsOneURLAndLinksToAnotherFails(t *testing.T) {
	j := bulk(t, filestest.FileOf("in.xlsx", testdata(t, "stale-hyperlink.xlsx")), Options{})
	j.WantLinks(t, "https://example.com/invoice/1")
	j.WantSaid(t, "row 3: the cell shows https://example.com/invoice/2 but links to https://example.com/invoice/1", "row 4: ")

	const target = "https://www.example.com/a%20b/?x=1"
	for shown, conflicts := range map[string]bool{
		"http://www.example.com/a b?x=1": false, "WWW.example.com/a%20b/?x=1": false, "example.com": false,
		"Open": false, "invoice.pdf": false, "": false,
		"www.example.com/a b/?x=2": true, "example.com/other": true, "example.org": true, "https://www.example.com/": true,
	} {
		if _, err := parse.Destination(sheet.Cell{Text: shown, Link: target}); (err != nil) != conflicts {
			t.Errorf("showing %q gives %v", shown, err)
		}
	}
}
