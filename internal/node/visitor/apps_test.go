package visitor

import "testing"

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
		if got := classify(t, Clues{UserAgent: agent}); got.Source != app || got.Browser != app {
			t.Errorf("%s is %+v, want %s", agent, got, app)
		}
	}
}
