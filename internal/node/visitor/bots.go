package visitor

import (
	"regexp"
	"slices"
	"strings"
)

// Bots are told from browsers by what user agents have in common, not by a list
// of their names: a browser's follows a fixed pattern, and a program's says what
// it does or where its makers can be reached.
var (
	// Every browser in use names an engine, and a platform in brackets.
	engines   = []string{"applewebkit", "gecko", "trident", "msie", "presto", "opera", "khtml", "ucbrowser"}
	platforms = []string{
		"windows", "macintosh", "mac os", "iphone", "ipad", "android", "linux", "x11", "cros", "mobile", "harmony",
		"tizen", "web0s", "tv", "playstation", "nintendo", "xbox", "blackberry", "bb10", "opera m", "midp", "symb", "kaios",
	}
	// trades are the words by which programs say what they do.
	trades = []string{
		"crawl", "spider", "scrap", "fetch", "preview", "unfurl", "embedly", "externalhit", "archiv", "index", "feed", "rss",
		"scan", "monitor", "uptime", "check", "verif", "validat", "inspect", "audit", "survey", "research", "probe",
		"synthetic", "insights", "analy", "seo", "agent", "proxy", "favicon", "screenshot", "thumbnail", "render",
		"headless", "phantom", "selenium", "webdriver", "puppeteer", "playwright", "lighthouse", "google-", "-google",
		"ms-office", "msoffice", "microsoft office",
	}
	// contact is a web or mail address. Apps add their own ids, such as
	// com.example.app, so a bare domain counts only at the end of a word.
	contact = regexp.MustCompile(`https?:|www\.|\w@\w+\.[a-z]|[a-z]\.(com|net|org|io|co|ai|info)([/;) ]|$)`)
	// bot ends a word. Cubot makes phones.
	bot = regexp.MustCompile(`(^|[^u]|[^c]u)bots?([^a-z]|$)`)
)

func isBot(agent string) bool {
	// Facebook's apps go on to name the phone and its carrier, in any words.
	agent, _, _ = strings.Cut(strings.ToLower(agent), "[fb")
	has := func(word string) bool { return strings.Contains(agent, word) }
	switch {
	case !strings.HasPrefix(agent, "mozilla/") && !strings.HasPrefix(agent, "opera/") && !strings.HasPrefix(agent, "ucweb/"):
		return true
	case !slices.ContainsFunc(engines, has) || !slices.ContainsFunc(platforms, has):
		return true
	// Internet Explorer, and Konqueror after it, are the only browsers that call
	// themselves compatible.
	case strings.Count(agent, "compatible") > strings.Count(agent, "compatible; msie")+strings.Count(agent, "compatible; konqueror"):
		return true
	}
	return slices.ContainsFunc(trades, has) || bot.MatchString(agent) || contact.MatchString(agent)
}

// previewers are words in the user agents of the programs that draw a link's card. Other
// bots, such as search engines and scripts, must get the redirect that people get.
var previewers = []string{
	"preview", "unfurl", "embed", "externalhit", "opengraph", "open graph", "iframely", "linkexpand",
	"facebot", "twitterbot", "linkedin", "pinterest", "reddit", "tumblr", "vkshare", "snapchat", "weibo",
	"mastodon", "pleroma", "akkoma", "misskey", "summaly", "bluesky", "cardyb",
	"slack", "discord", "telegram", "whatsapp", "skype", "teams", "viber", "kakaotalk", "line-poker", "zalo",
	"micromessenger", "wechat", "wxwork", "dingtalk", "feishu", "larkurl",
	"synapse", "mattermost", "rocket.chat", "zulip", "google.com/+/web/snippet", "googlemessages",
}

// isPreviewer tells of a bot whether it is one of the previewers.
func isPreviewer(agent string) bool {
	agent = strings.ToLower(agent)
	return slices.ContainsFunc(previewers, func(word string) bool { return strings.Contains(agent, word) })
}
