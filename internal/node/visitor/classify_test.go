package visitor

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"duan/internal/store/tally"
)

const (
	webKit  = " AppleWebKit/537.36 (KHTML, like Gecko) "
	windows = "Mozilla/5.0 (Windows NT 10.0; Win64; x64)" + webKit + "Chrome/141.0.0.0 Safari/537.36"
	android = "Mozilla/5.0 (Linux; Android 10; K)" + webKit + "Chrome/141.0.0.0 Mobile Safari/537.36"
	webView = "Mozilla/5.0 (Linux; Android 15; Pixel 9 Build/AP4A.250205.002; wv)" + webKit + "Version/4.0 Chrome/141.0.7390.41 Mobile Safari/537.36"
	iPhone  = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_6 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) "
	iOSView = iPhone + "Mobile/15E148"
	mac     = "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/26.0 Safari/605.1.15"
)

func classify(t *testing.T, clues Clues) Visitor {
	t.Helper()
	c := NewClassifier(Config{})
	return c.Classify(&clues)
}

func TestBrowsersAndAppsAreNamed(t *testing.T) {
	for _, c := range []struct{ agent, want string }{
		{windows, "direct, desktop, Chrome, Windows"},
		{windows + " Edg/141.0.0.0", "direct, desktop, Edge, Windows"},
		{windows + " OPR/122.0.0.0", "direct, desktop, Opera, Windows"},
		{mac, "direct, desktop, Safari, macOS"},
		{"Mozilla/5.0 (X11; Ubuntu; Linux x86_64; rv:143.0) Gecko/20100101 Firefox/143.0", "direct, desktop, Firefox, Linux"},
		{"Mozilla/5.0 (X11; CrOS x86_64 14541.0.0)" + webKit + "Chrome/141.0.0.0 Safari/537.36", "direct, desktop, Chrome, ChromeOS"},
		{"Mozilla/5.0 (Android 15; Mobile; rv:143.0) Gecko/143.0 Firefox/143.0", "direct, mobile, Firefox, Android"},
		{"Mozilla/5.0 (Android 15; Tablet; rv:143.0) Gecko/143.0 Firefox/143.0", "direct, tablet, Firefox, Android"},
		{android, "direct, mobile, Chrome, Android"},
		{android + " EdgA/141.0.0.0", "direct, mobile, Edge, Android"},
		{strings.Replace(android, "Mobile ", "", 1), "direct, tablet, Chrome, Android"},
		{strings.Replace(android, "K)", "CUBOT X90)", 1), "direct, mobile, Chrome, Android"},
		{strings.Replace(android, "Chrome", "SamsungBrowser/28.0 Chrome", 1), "direct, mobile, Samsung Browser, Android"},
		{strings.Replace(android, "Mobile", "HuaweiBrowser/15.0.4.312 Mobile", 1), "direct, mobile, Huawei Browser, Android"},
		{"Mozilla/5.0 (Phone; OpenHarmony 5.0)" + webKit + "Chrome/114.0.0.0 Safari/537.36 ArkWeb/4.1.6.1 Mobile HuaweiBrowser/5.0.4.300", "direct, mobile, Huawei Browser, HarmonyOS"},
		{iPhone + "Version/26.0 Mobile/15E148 Safari/604.1", "direct, mobile, Safari, iOS"},
		{iPhone + "Version/26.0 Mobile/15E148 Safari/604.1 Ddg/26.0", "direct, mobile, DuckDuckGo, iOS"},
		{iPhone + "CriOS/141.0.7390.41 Mobile/15E148 Safari/604.1", "direct, mobile, Chrome, iOS"},
		{iPhone + "FxiOS/143.0 Mobile/15E148 Safari/605.1.15", "direct, mobile, Firefox, iOS"},
		{iPhone + "EdgiOS/141.0.3537.57 Version/18.0 Mobile/15E148 Safari/604.1", "direct, mobile, Edge, iOS"},
		{"Mozilla/5.0 (iPad; CPU OS 18_6 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.6 Mobile/15E148 Safari/604.1", "direct, tablet, Safari, iOS"},
		{iOSView + " MicroMessenger/8.0.61(0x18003d39) NetType/WIFI Language/zh_CN", "WeChat, mobile, WeChat, iOS"},
		{webView + " XWEB/1380143 MMWEBSDK/20250503 MicroMessenger/8.0.61.2880(0x28003D5B) WeChat/arm64 Weixin", "WeChat, mobile, WeChat, Android"},
		{iOSView + " Weibo (iPhone17,1__weibo__15.9.1__iphone__os18.6)", "Weibo, mobile, Weibo, iOS"},
		{webView + " V1_AND_SQ_9.2.0_10970_YYB_D QQ/9.2.0.28325 NetType/5G WebP/0.4.1", "QQ, mobile, QQ, Android"},
		{webView + " AliApp(DingTalk/8.0.1) com.alibaba.android.rimet/44310129 Channel/700159 language/zh-CN", "DingTalk, mobile, DingTalk, Android"},
		{iOSView + " [FBAN/FBIOS;FBAV/530.0.0.40.75;FBDV/iPhone17,1;FBCR/Example.com;FBLC/en_GB]", "Facebook, mobile, Facebook, iOS"},
		{webView + " [FB_IAB/FB4A;FBAV/530.0.0.48.74;IABMV/1;]", "Facebook, mobile, Facebook, Android"},
		{webView + " Instagram 399.0.0.51.85 Android (35/15; 420dpi; 1080x2424; Google/google; Pixel 9; tokay; tokay; en_GB)", "Instagram, mobile, Instagram, Android"},
		{iOSView + " Safari Line/15.15.0", "LINE, mobile, LINE, iOS"},
		{iOSView + " musical_ly_41.6.0 JsSdk/2.0 NetType/WIFI Channel/App Store ByteLocale/en Region/GB", "TikTok, mobile, TikTok, iOS"},
	} {
		v := classify(t, Clues{UserAgent: c.agent})
		if got := strings.Join([]string{v.Values[tally.Source], v.Values[tally.Device], v.Values[tally.Browser], v.Values[tally.System]}, ", "); got != c.want {
			t.Errorf("%s\n\tis %q (bot: %t), want %q", c.agent, got, v.Bot, c.want)
		}
	}
}

func TestPeopleInOtherAppsAreNotBots(t *testing.T) {
	for _, agent := range []string{
		iOSView + " [LinkedInApp]/9.31.2", iOSView + " Twitter for iPhone/11.20", iOSView + " [Pinterest/iOS]",
		iOSView + " Snapchat/13.59.0.44 (like Safari/8621.3.11.10.3, panda)", iOSView + " Safari/604.1 KAKAOTALK/25.7.2 (INAPP)",
		iOSView + " NAVER(inapp; search; 2000; 12.14.5; 16PRO)", iOSView + " Barcelona 399.0.0.22.70 (iPhone17,1; iOS 18_6; en_GB)",
		iPhone + "GSA/387.1.809473243 Mobile/15E148 Safari/604.1", iOSView + " Lark/7.50.4 LarkLocale/zh_CN ChannelName/Feishu",
		iOSView + " Ariver/1.1.0 AliApp(AP/10.7.66.6000) Nebula WK AlipayClient/10.7.66.6000",
		webView + " Telegram-Android/12.0.1 (Google Pixel 9; Android 15; SDK 35; HIGH)", webView + " aweme_350900 AppName/aweme BytedanceWebview/d8a21c6",
		webView + " [WA4A/2.25.26.74;]", windows + " Vivaldi/7.6", windows + " YaBrowser/25.8.0.0",
	} {
		if classify(t, Clues{UserAgent: agent}).Bot {
			t.Errorf("called a bot: %s", agent)
		}
	}
}

func TestPreviewFetchersCrawlersAndLibrariesAreBots(t *testing.T) {
	for _, agent := range []string{
		"", " ", "Mozilla/5.0", "curl/8.16.0", "python-httpx/0.28.1", "Go-http-client/2.0", "okhttp/5.1.0", "node",
		"WhatsApp/2.25.26.74 A", "Dalvik/2.1.0 (Linux; U; Android 15; Pixel 9)", "Slackbot-LinkExpanding 1.1", "TelegramBot/2",
		"Mozilla/5.0 (compatible; Discordbot/3.0)", "Mozilla/5.0 (compatible; Bluesky Cardyb/1.2)", "Mastodon/4.4.5 (http.rb/5.3.1)",
		mac + " facebookexternalhit/1.2 Facebot Twitterbot/1.1", mac + " (Applebot/0.2)", windows + " SkypeUriPreview Preview/0.6",
		windows + " MicrosoftPreview/2.1", android + " (compatible; GoogleOther)", windows + "; compatible; OAI-SearchBot/1.3",
		strings.Replace(windows, "Chrome", "HeadlessChrome", 1), "Mozilla/4.0 (compatible; ms-office; MSOffice 17)",
		"Mozilla/5.0 (Windows NT 10.0; Win64; x64; en-GB) PowerShell/7.5.3",
	} {
		if v := classify(t, Clues{UserAgent: agent, Referrer: "https://t.co/"}); !v.Bot || v.CountsAs.Kind == "" {
			t.Errorf("%q is %+v, want a bot", agent, v)
		}
	}
}

func TestTheSourceIsTheReferrerThenTheQueryThenTheApp(t *testing.T) {
	for _, c := range []struct{ referrer, query, want string }{
		{"https://News.Example.com./a?b#c", "utm_source=mail", "news.example.com"},
		{"http://ann:secret@example.com:8080", "", "example.com"},
		{"https://example.com?to=ann@example.org", "", "example.com"},
		{"android-app://com.slack/", "", "com.slack"},
		{"http://[2001:db8::1]:80/", "", "[2001:db8::1]"},
		{"", "a=1&utm_source=spring+%E9%82%AE%E4%BB%B6&utm_source=b", "spring 邮件"},
		{"about:blank", "utm_source=50%", "50%"},
		{"https://=cmd|x;<b>/", "utm_source=a%00%1b%ffb", "ab"},
		{"https://" + strings.Repeat("a", 101), "utm_source=" + strings.Repeat("邮", 50), strings.Repeat("邮", 33)},
		{"https://", "utm_source=+&x_utm_source=a", "LINE"},
	} {
		if got := classify(t, Clues{UserAgent: iOSView + " Line/15.15.0", Referrer: c.referrer, Query: c.query}).Values[tally.Source]; got != c.want {
			t.Errorf("referrer %q and query %q give %q, want %q", c.referrer, c.query, got, c.want)
		}
	}
}

func TestACountryIsTwoLetters(t *testing.T) {
	for header, want := range map[string]string{"de": "DE", "XX": Unknown, "ZZ": Unknown, "T1": Unknown, "DEU": Unknown, "ſ": Unknown, "": Unknown} {
		if got := classify(t, Clues{UserAgent: windows, Country: header}).Values[tally.Country]; got != want {
			t.Errorf("%q gives %q, want %q", header, got, want)
		}
	}
}

func TestAFloodOfAgentsDoesNotMixThemUp(t *testing.T) {
	c := NewClassifier(Config{})
	for i := range 2 * len(c.agents.slots) {
		if !c.Classify(&Clues{UserAgent: fmt.Sprint("tool/", i)}).Bot || c.Classify(&Clues{UserAgent: windows}).Values[tally.Browser] != "Chrome" {
			t.Fatalf("wrong after %d agents", i)
		}
	}
}

func TestAPlaceComesFromAHeaderOrElseTheBuiltInTable(t *testing.T) {
	chinaTelecom := netip.MustParseAddr("202.96.128.86")
	for want, clues := range map[string]Clues{
		"CN, ":          {Address: chinaTelecom},
		"SG, ":          {Address: chinaTelecom, Country: "SG"},
		"CN, CN-GD":     {Address: chinaTelecom, Region: "GD"},
		"BR, São Paulo": {Country: "BR", Region: "S%C3%A3o%20Paulo\x1f"},
		"unknown, ":     {Address: netip.MustParseAddr("192.168.1.1")},
	} {
		v := classify(t, clues)
		if got := v.Values[tally.Country] + ", " + v.Values[tally.Region]; got != want {
			t.Errorf("%+v gives %q, want %q", clues, got, want)
		}
	}
}
