package link

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"duan/internal/lib/fault"
)

var testSchemes = Schemes{"http", "https", "mailto", "tel", "sms", "com.example.app"}

// destinationCase is a line of the test data. Location is empty for a refusal.
type destinationCase struct {
	Input    string `json:"input"`
	Location string `json:"location"`
	Why      string `json:"why"`
}

func destinationCases(tb testing.TB) (cases []destinationCase) {
	tb.Helper()
	data, err := os.ReadFile("testdata/destination-cases.jsonl")
	if err != nil {
		tb.Fatal(err)
	}
	for line := range bytes.Lines(data) {
		var c destinationCase
		if err := json.Unmarshal(line, &c); err != nil {
			tb.Fatal(err)
		}
		cases = append(cases, c)
	}
	return cases
}

func refusedFor(err error, reason fault.Reason, field, cause string) bool {
	return fault.Is(err, reason) && fault.Explain(err).Field() == field && strings.Contains(err.Error(), cause)
}

func TestDestinationsGiveTheirExactLocation(t *testing.T) {
	longest := "https://example.com/" + strings.Repeat("a", MaxURL-20)
	for _, c := range append(destinationCases(t), []destinationCase{
		{"Example.com:8080/x", "https://example.com:8080/x", "A dotted host with a port is no scheme."},
		{"10.0.0.1:81", "https://10.0.0.1:81", "An address is a dotted host."},
		{"例子。测试/a", "https://xn--fsqu00a.xn--0zwm56d/a", "The ideographic full stop is a dot."},
		{"Com.Example.App:Open", "com.example.app:Open", "An allowed scheme may have dots."},
		{"\ufeff\u202ahttp://a.test\u202c\r\n", "http://a.test", "Invisible ends are trimmed."},
		{"https://faß.test", "https://xn--fa-hia.test", "Mapping is non-transitional."},
		{"https://a_b.r3---ü.test", "https://a_b.xn--r3----ova.test", "Underscores and hyphens pass."},
		{"http://[2001:DB8::1]:80/", "http://[2001:db8::1]:80/", "IPv6 is only lower-cased."},
		{"http://0x7F.1/", "http://0x7f.1/", "IPv4 is not rewritten."},
		{"http://localhost./a\\b", "http://localhost./a\\b", "A final dot and a later backslash stay."},
		{longest, longest, "The limit itself is allowed."},
	}...) {
		got, err := CleanURL(c.Input, testSchemes)
		if got != c.Location || (err != nil) != (c.Location == "") {
			t.Errorf("%.80q gave %.80q, %v; want %.80q. %s", c.Input, got, err, c.Location, c.Why)
		}
	}
}

func TestRefusedDestinationsNameTheCause(t *testing.T) {
	for cause, inputs := range map[string][]string{
		"empty":            {"", " \u200b"},
		"not a URL":        {"hello", "hello.", "/a.b", "//example.com", "../x"},
		"scheme":           {"JavaScript:alert(1)", "ftp://example.com", "other.app://open"},
		"control":          {"http://a.test/\x00", "http://a.test/\x7f", "http://a.test/\u0085x"},
		"UTF-8":            {"http://a.test/\xff"},
		"missing":          {"http:a.test", "http:/a.test", "http:///a", "http://:80", `http:\\a.test`, "mailto:"},
		"port":             {"http://a.test:", "http://a.test:0", "http://a.test:+80", "a.test:http"},
		"user information": {"http://@a.test", "me@example.com"},
		"backslash":        {`http://a.test\@b.test`, `a.test\x`},
		"too long":         {"a.test/" + strings.Repeat("a", MaxURL), "a.test/" + strings.Repeat("é", MaxURL/6)},
		"the host": {
			`http://"a.test`, "http://a..test", "http://.", "http://a%2e.test", "http://a／b.test",
			"http://\u00ad/", "http://[::1", "http://[1.2.3.4]", "http://[fe80::1%25eth0]", "http://::1",
			"http://256.1.1.1", "http://1.2.3.4.5", "http://a.1", "http://1.09", "http://4294967296",
			"http://" + strings.Repeat("a", 64), "http://" + strings.Repeat("a.", 127) + "a",
		},
	} {
		for _, input := range inputs {
			if got, err := CleanURL(input, testSchemes); !refusedFor(err, fault.InvalidURL, "longURL", cause) {
				t.Errorf("%.80q gave %.80q, %v; want a refusal that says %q", input, got, err, cause)
			}
		}
	}
}

func TestSuppliedSchemeMustBeAllowed(t *testing.T) {
	if got, err := CleanURL("example.com", Schemes{"mailto"}); !fault.Is(err, fault.InvalidURL) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestCleanInputCostsNoAllocation(t *testing.T) {
	for _, input := range []string{"https://www.example.com:8443/a?b=c#d", "http://10.0.0.1/", "tel:+1"} {
		allocations := testing.AllocsPerRun(10, func() {
			if _, err := CleanURL(input, testSchemes); err != nil {
				t.Fatal(err)
			}
		})
		if allocations != 0 {
			t.Errorf("%s: %v allocations", input, allocations)
		}
	}
}

func TestSchemesAreLowerCasedAndDangerousOnesRefused(t *testing.T) {
	got, err := NewSchemes([]string{"HTTPS", " web+app", "https"})
	if err != nil || !slices.Equal(got, Schemes{"https", "web+app"}) {
		t.Errorf("got %q, %v", got, err)
	}
	for _, names := range [][]string{nil, {""}, {"http:"}, {"1a"}, {"JavaScript"}, {"data"}, {"vbscript"}, {"http", "file"}} {
		if _, err := NewSchemes(names); err == nil {
			t.Errorf("accepted %q", names)
		}
	}
}

func TestSplitURL(t *testing.T) {
	for clean, want := range map[string]Parts{
		"https://a.test":          {"https", "a.test", "", ""},
		"https://a.test:8/b:c?d":  {"https", "a.test", "8", "/b:c?d"},
		"http://a.test#b/c":       {"http", "a.test", "", "#b/c"},
		"http://[::1]?a":          {"http", "[::1]", "", "?a"},
		"http://[::1]:80/":        {"http", "[::1]", "80", "/"},
		"mailto:a@b.test?cc=//c/": {"mailto", "", "", "a@b.test?cc=//c/"},
	} {
		if got := SplitURL(clean); got != want {
			t.Errorf("%s: got %+v, want %+v", clean, got, want)
		}
	}
}

func TestForwardedQueryGoesBeforeTheFragment(t *testing.T) {
	for _, c := range []struct{ rest, query, want string }{
		{"/p#f", "", "/p#f"},
		{"", "a=1", "?a=1"},
		{"/p?", "a=1", "/p?a=1"},
		{"/p?z=1&", "a=1", "/p?z=1&a=1"},
		{"/p?z=why?", "a=1", "/p?z=why?&a=1"},
		{"/p?z=1#f", "a=%2f+", "/p?z=1&a=%2f+#f"},
		{"/p#f?g#h", "a=1", "/p?a=1#f?g#h"},
		{"/p", "a=é #\r\n\x7f\xff", "/p?a=%C3%A9%20%23%0D%0A%7F%FF"},
	} {
		const origin = "https://a.test"
		if got := WithQuery(origin+c.rest, c.query); got != origin+c.want {
			t.Errorf("%q with %q: got %q, want %q", c.rest, c.query, got, origin+c.want)
		}
	}
}

func TestAnAppsLinkIsKeptAsItWasGiven(t *testing.T) {
	site, err := NewSite("https://go.example")
	if err != nil {
		t.Fatal(err)
	}
	for _, given := range []string{
		"shopapp://ProductPage/42", "shopapp:///cart", "shopapp://", "shopapp://mei@Item:A7?x=1", "shopapp://go.example/sale",
	} {
		clean, err := CleanURL(given, Schemes{"shopapp"})
		if _, own := site.Parse(clean); clean != given || err != nil || own || Display(clean) != given {
			t.Errorf("%s gives %s, shown as %s (%v; a short URL: %t)", given, clean, Display(clean), err, own)
		}
	}
}

func TestFindingAVisitsDomainAllocatesNothing(t *testing.T) {
	site, err := NewSite("https://go.example")
	if err != nil {
		t.Fatal(err)
	}
	site.AddDomains("b.example")
	host, found := strings.ToLower("B.example:443"), ""
	if n := testing.AllocsPerRun(100, func() { found = site.DomainOf(host) }); n > 0 || found != "b.example" {
		t.Errorf("finding %q took %v allocations", found, n)
	}
}
