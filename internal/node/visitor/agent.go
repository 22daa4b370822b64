package visitor

import (
	"cmp"
	"crypto/sha256"
	"hash/maphash"
	"regexp"
	"strings"
	"sync/atomic"

	"github.com/medama-io/go-useragent"

	"duan/internal/link"
)

// Unknown is the value of a dimension that a visit does not reveal.
const Unknown = link.Unknown

// maxAgent is how much of a user agent is read.
const maxAgent = 600

// agent is what a user agent says.
type agent struct {
	text string
	// digest stands for the text in an Identity.
	digest [agentDigestSize]byte
	bot    bool
	// previews is set for a bot that fetches links to show them in a chat or a feed.
	previews bool
	// app is the app whose built-in browser this is, if any.
	app                     string
	device, browser, system string
}

// mark is text that gives a name away. The first that matches wins.
type mark struct {
	text, name string
}

// These come before the library, which does not know them.
var (
	apps = []mark{
		{"wxwork", "WeCom"}, {"AlipayClient", "Alipay"}, {"aweme", "Douyin"},
		{"xhsdiscover", "Xiaohongshu"}, {"XiaoHongShu", "Xiaohongshu"}, {" discover/", "Xiaohongshu"},
		{"MicroMessenger", "WeChat"}, {"Weibo", "Weibo"}, {"DingTalk", "DingTalk"}, {" QQ/", "QQ"},
		{" Lark/", "Feishu"}, {"Feishu/", "Feishu"}, {"AliApp(TB", "Taobao"}, {"Kwai/", "Kuaishou"}, {"ksNebula/", "Kuaishou"},
		{"BiliApp", "Bilibili"}, {"baiduboxapp", "Baidu"}, {"LinkedInApp", "LinkedIn"}, {"Snapchat", "Snapchat"},
		{" Barcelona ", "Threads"},
		{"Instagram", "Instagram"}, {"FBAN/", "Facebook"}, {"FBAV/", "Facebook"}, {"FB_IAB", "Facebook"}, {" Line/", "LINE"},
		{"musical_ly", "TikTok"}, {"trill_", "TikTok"}, {"TikTok", "TikTok"},
	}
	browsers = []mark{
		{"QQBrowser", "QQ Browser"}, {"Quark/", "Quark"}, {"UCBrowser", "UC Browser"}, {"UCMobile", "UC Browser"},
		{"MiuiBrowser", "Mi Browser"}, {"DuckDuckGo/", "DuckDuckGo"}, {" Ddg/", "DuckDuckGo"},
		{"Whale/", "Whale"}, {"HuaweiBrowser", "Huawei Browser"},
	}
	systems = []mark{
		{"OpenHarmony", "HarmonyOS"}, {"HarmonyOS", "HarmonyOS"},
		{"CriOS/", "iOS"}, {"EdgiOS/", "iOS"}, {"FxiOS/", "iOS"}, // on an iPad they name a Mac
		{"Macintosh", "macOS"},
		{"Windows Phone", "Windows"}, // it names Android too
	}
	devices = []mark{{"(Phone; OpenHarmony", "mobile"}, {"(Tablet; OpenHarmony", "tablet"}, {"; Tablet; rv:", "tablet"}}
)

func named(text string, marks []mark) string {
	for _, m := range marks {
		if strings.Contains(text, m.text) {
			return m.name
		}
	}
	return ""
}

func readAgent(text string) *agent {
	sum := sha256.Sum256([]byte(text))
	a := &agent{text: text, digest: [agentDigestSize]byte(sum[:]), bot: isBot(text)}
	if a.bot {
		a.previews = isPreviewer(text)
		return a
	}
	parsed := useragent.NewParser().Parse(text) // the parser is built once
	a.app = named(text, apps)
	a.browser = cmp.Or(a.app, named(text, browsers), string(parsed.Browser()), Unknown)
	a.system = cmp.Or(named(text, systems), string(parsed.OS()), Unknown)
	a.device = named(text, devices)
	if a.device == "" && !parsed.IsBot() {
		a.device = strings.ToLower(string(parsed.Device()))
	}
	switch {
	case television.MatchString(text):
		a.device = "tv"
	case a.system == "iOS" && strings.Contains(text, "Macintosh"):
		a.device = "tablet"
	case a.system == "Android" && (a.device == "mobile" && isLargeAndroid(text) || tablet.MatchString(text)):
		a.device = "tablet"
	}
	a.device = cmp.Or(a.device, Unknown)
	return a
}

// These are the words by which a device says what it is. One that gives only a model's number is not told.
var (
	television = regexp.MustCompile(`(?i:(^|[^a-z])(hbb|smart.?|android.?|google.?|apple.?|opera.?|fire.?|net|mi|i?p|[ad])?tv(box)?([^a-z]|$)|` +
		`web0s|netcast|bravia|viera|aquosbrowser|vidaa|roku|crkey|chromecast|[ ;_](mi|smart ?)?box[ ;_)\d]|[ ;_]stb)|; AFT[A-Z]`)
	tablet = regexp.MustCompile(`(?i)\([^)]*(tablet|[ _;]tab[ _\d]|pad[ _\d;)]|; SM-[TXP]\d|; (lenovo )?TB-?[A-Z]?\d)|/apad`)
)

// isLargeAndroid goes by the word Mobile, which Chrome and its kin put before
// Safari on phones only. Chrome no longer names the model.
func isLargeAndroid(text string) bool {
	return strings.Contains(text, " Safari/") && !strings.Contains(text, "Mobile")
}

// agentCache remembers user agents in a fixed table, where each has two places.
// It takes no lock, and a flood of new agents can only push others out.
type agentCache struct {
	seed  maphash.Seed
	slots [1 << 14]atomic.Pointer[agent]
}

func (c *agentCache) get(text string) *agent {
	text = text[:min(len(text), maxAgent)]
	hash, size := maphash.String(c.seed, text), uint64(len(c.slots))
	first, second := &c.slots[hash%size], &c.slots[hash>>32%size]
	held := first.Load()
	if held != nil && held.text == text {
		return held
	}
	if a := second.Load(); a != nil && a.text == text {
		return a
	}
	a := readAgent(strings.Clone(text))
	if held == nil {
		first.Store(a)
	} else {
		second.Store(a)
	}
	return a
}
