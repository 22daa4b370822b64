package link

import (
	"slices"
	"strings"

	"golang.org/x/text/language"
)

// Unknown is the system, device, browser or country of a visit that does not reveal it.
const Unknown = "unknown"

// The names that statistics use, and so all that a rule may name. A test in package
// visitor keeps them complete. Do not change the slices.
var (
	Systems = []string{
		"iOS", "Android", "HarmonyOS", "Windows", "macOS", "Linux", "ChromeOS", "FreeBSD", "OpenBSD", Unknown,
	}
	Devices = []string{"mobile", "tablet", "desktop", "tv", Unknown}
	// Apps are the browsers that are built into an app.
	Apps = []string{
		"Alipay", "Baidu", "Bilibili", "DingTalk", "Douyin", "Facebook", "Feishu", "Instagram", "Kuaishou", "LINE", "LinkedIn",
		"QQ", "Snapchat", "Taobao", "Threads", "TikTok", "WeChat", "WeCom", "Weibo", "Xiaohongshu",
	}
	Browsers = slices.Concat([]string{
		"Chrome", "Safari", "Edge", "Firefox", "Amazon Silk", "Android Browser", "DuckDuckGo", "Falkon",
		"Huawei Browser", "IE", "Mi Browser", "Nintendo Browser", "Opera", "Opera Mini", "QQ Browser", "Quark",
		"Samsung Browser", "UC Browser", "Vivaldi", "Whale", "Yandex Browser",
	}, Apps, []string{Unknown})
)

// CleanSystem returns a system's name, given in any case, as statistics write it.
func CleanSystem(name string) (string, error) { return oneOf("systems", Systems, name) }

// CleanDevice is CleanSystem for a device.
func CleanDevice(name string) (string, error) { return oneOf("devices", Devices, name) }

// CleanBrowser is CleanSystem for a browser.
func CleanBrowser(name string) (string, error) { return oneOf("browsers", Browsers, name) }

func oneOf(condition string, known []string, name string) (string, error) {
	for _, k := range known {
		if strings.EqualFold(k, name) {
			return k, nil
		}
	}
	return "", errUnknownChoice.New(name, condition, strings.Join(known, ", "))
}

// CleanCountry is CleanSystem for a country's code of two letters.
func CleanCountry(code string) (string, error) {
	if strings.EqualFold(code, Unknown) {
		return Unknown, nil
	}
	// A code such as UK has been replaced by another, which is what visits have.
	region, err := language.ParseRegion(code)
	if err != nil || len(code) != 2 || !region.IsCountry() || region.Canonicalize() != region {
		return "", errUnknownCountry.New(code)
	}
	return region.String(), nil
}

// CleanLanguage is CleanSystem for a language's tag, such as zh-TW.
func CleanLanguage(text string) (string, error) {
	const maxTag = 35
	if len(text) > maxTag {
		return "", errUnknownLanguage.New(text)
	}
	tag, err := language.Raw.Parse(text)
	if base, _, _ := tag.Raw(); err != nil || base == (language.Base{}) || len(tag.Extensions()) > 0 {
		return "", errUnknownLanguage.New(text)
	}
	return tag.String(), nil
}
