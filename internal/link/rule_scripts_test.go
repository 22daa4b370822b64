package link

import "testing"

func TestARegionsChineseDoesNotCoverTheOtherScript(t *testing.T) {
	traditional := []string{"zh-TW", "zh-HK", "zh-MO", "zh-Hant"}
	for tag, want := range map[string]bool{"zh-Hans-HK": false, "zh-hans-tw": false, "zh-HK": true, "zh-Hant-CN": true} {
		if got := allowsLanguage(traditional, tag); got != want {
			t.Errorf("the Traditional rule takes %s: %t", tag, got)
		}
	}
	if allowsLanguage([]string{"zh-CN"}, "zh-Hant-CN") || !allowsLanguage([]string{"zh"}, "zh-Hans-HK") {
		t.Error("zh-CN must leave out zh-Hant-CN, and zh must take all")
	}
}
