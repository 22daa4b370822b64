package visitor

import (
	"testing"

	"duan/internal/store/tally"
)

func TestChineseAppsAreToldApart(t *testing.T) {
	const android = "Mozilla/5.0 (Linux; Android 14; V2309A; wv) AppleWebKit/537.36 (KHTML, like Gecko) " +
		"Version/4.0 Chrome/126.0.0.0 Mobile Safari/537.36"
	for agent, app := range map[string]string{
		iOSView + " wxwork/4.1.30 MicroMessenger/7.0.1 Language/zh":           "WeCom",
		iOSView + " MicroMessenger/8.0.50 NetType/WIFI":                       "WeChat",
		android + " UCBS/3.22 Nebula AliApp(AP/10.6.20) AlipayClient/10.6.20": "Alipay",
		android + " aweme_310000 JsSdk/1.0 NetType/WIFI AppName/aweme":        "Douyin",
		iOSView + " discover/8.50 (iPhone; iOS 18.0; Scale/3.00)":             "Xiaohongshu",
		android + " xhsdiscover/8.50":                                         "Xiaohongshu",
	} {
		if got := classify(t, Clues{UserAgent: agent}); got.Values[tally.Source] != app || got.Values[tally.Browser] != app {
			t.Errorf("%s is %+v, want %s", agent, got, app)
		}
	}
}

// The user agents of the tests below are model-written.

func TestMoreAppsAreKnownAsInAppBrowsers(t *testing.T) {
	for ending, app := range map[string]string{
		" Lark/7.20.5 LarkLocale/zh_CN ChannelName/Feishu": "Feishu",
		" AliApp(TB/10.38.0) WindVane/8.7.2":               "Taobao",
		" Kwai/12.6.10 ISLP/0":                             "Kuaishou",
		" BiliApp/80500100 mobi_app/iphone":                "Bilibili",
		" SP-engine/2.80.0 baiduboxapp/13.60.0.10":         "Baidu",
		" [LinkedInApp]/9.30":                              "LinkedIn",
		" Snapchat/13.1.0.40 (like Safari/8618, panda)":    "Snapchat",
		" Barcelona 350.0.0.20.80 (iPhone15,2; iOS 18_0)":  "Threads",
	} {
		if got := classify(t, Clues{UserAgent: iOSView + ending}); !got.InApp || got.Values[tally.Browser] != app {
			t.Errorf("%s is %+v, want %s", ending, got, app)
		}
	}
}

func TestOfficesOwnFetchIsABot(t *testing.T) {
	if !isBot("Mozilla/4.0 (compatible; MSIE 7.0; Windows NT 10.0; WOW64; Trident/7.0; .NET4.0C; ms-office; MSOffice 16)") {
		t.Error("it counts as a person")
	}
}

func TestTabletsAndTelevisionsAreToldFromPhonesAndComputers(t *testing.T) {
	const mac = "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 (KHTML, like Gecko) "
	android := func(model string) string {
		return "Mozilla/5.0 (Linux; Android 12; " + model + ") AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120.0.0.0 Mobile Safari/537.36"
	}
	for agent, want := range map[string]string{
		mac + "CriOS/126 Version/11.1.1 Safari/605.1.15": "iOS tablet",
		mac + "EdgiOS/126 Version/16.0 Safari/605.1.15":  "iOS tablet",
		mac + "Version/17.0 Safari/605.1.15":             "macOS desktop",
		android("SM-X200"):                               "Android tablet",
		android("Redmi Pad SE"):                          "Android tablet",
		android("SM-S911B"):                              "Android mobile",
		android("BRAVIA 4K VH2"):                         "Android tv",
		android("AFTMM"):                                 "Android tv",
		android("MiTV-MOOQ0"):                            "Android tv",
	} {
		if got := readAgent(agent); got.system+" "+got.device != want {
			t.Errorf("%s is %s %s, want %s", agent, got.system, got.device, want)
		}
	}
}
