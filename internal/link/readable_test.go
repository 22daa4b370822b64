package link

import "testing"

func TestAURLIsShownAsTypedUnlessItCouldDeceive(t *testing.T) {
	for typed, want := range map[string]string{
		"https://例子.中国/北京?q=上海，a":                    "",
		"https://münchen.example/straße":             "",
		"https://example.com/a%2Fb%20c%25":           "",
		"https://example.com/%B1%B1%BE%A9":           "", // GBK
		"https://аpple.com/":                         "https://xn--pple-43d.com/",
		"https://аррӏе.com/":                         "https://xn--80ak6aa92e.com/",
		"https://example.com/a\u202Eb\u3164c\u3000d": "https://example.com/a%E2%80%AEb%E3%85%A4c%E3%80%80d",
	} {
		clean, err := CleanURL(typed, Schemes{"https"})
		if want == "" {
			want = typed
		}
		if got := Display(clean); err != nil || got != want {
			t.Errorf("%q is shown as %q (%v), want %q", typed, got, err, want)
		}
	}
	if !mayImitate("bank.comノlogin.example") {
		t.Error("a stroke passes for a slash")
	}
}
