package webhooks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"

	"duan/internal/store/outbox"
)

const (
	// These two keep a message within WeCom's 2,048 bytes, which is the lowest limit.
	maxListed    = 5
	maxLineBytes = 280
)

// Language is that of a chat's messages.
type Language string

// The languages.
const (
	English     Language = "en"
	Simplified  Language = "zh-Hans"
	Traditional Language = "zh-Hant"
)

// wording is the words of messages in one language.
type wording struct {
	titles map[outbox.Type]string
	// more takes a number, and compared a name and two figures.
	more, compared                          string
	clicks, conversions, revenue, campaigns string
	bot                                     string
}

var wordings = map[Language]wording{
	English: {
		titles: map[outbox.Type]string{
			outbox.LinkCreated: "New links", outbox.LinkChanged: "Changed links", outbox.LinkClicked: "Clicks",
			outbox.ReportCreated: "Reported links", outbox.ConversionCreated: "New orders",
			WeeklySummary: "Weekly summary", TestType: "This is a test",
		},
		more: "and %d more", compared: "%s: %s (the week before: %s)", bot: "bot",
		clicks: "Clicks", conversions: "Conversions", revenue: "Revenue", campaigns: "Best campaigns, by clicks:",
	},
	Simplified: {
		titles: map[outbox.Type]string{
			outbox.LinkCreated: "新链接", outbox.LinkChanged: "已更改的链接", outbox.LinkClicked: "点击",
			outbox.ReportCreated: "被举报的链接", outbox.ConversionCreated: "新订单",
			WeeklySummary: "每周摘要", TestType: "这是一条测试消息",
		},
		more: "另有 %d 条", compared: "%s：%s（前一周：%s）", bot: "机器人",
		clicks: "点击", conversions: "转化", revenue: "收入", campaigns: "点击最多的活动：",
	},
	Traditional: {
		titles: map[outbox.Type]string{
			outbox.LinkCreated: "新連結", outbox.LinkChanged: "已變更的連結", outbox.LinkClicked: "點擊",
			outbox.ReportCreated: "被檢舉的連結", outbox.ConversionCreated: "新訂單",
			WeeklySummary: "每週摘要", TestType: "這是一則測試訊息",
		},
		more: "另有 %d 筆", compared: "%s：%s（前一週：%s）", bot: "機器人",
		clicks: "點擊", conversions: "轉換", revenue: "營收", campaigns: "點擊最多的活動：",
	},
}

func (h *hook) wording() wording { return wordings[cmp.Or(h.Language, English)] }

// message returns the text that tells a chat of some items.
func (w wording) message(t outbox.Type, items []item) string {
	lines := []string{"duan · " + w.titles[t]}
	for _, it := range items[:min(len(items), maxListed)] {
		for _, line := range it.lines {
			lines = append(lines, plain(line))
		}
	}
	if len(items) > maxListed {
		lines = append(lines, fmt.Sprintf(w.more, len(items)-maxListed))
	}
	return strings.Join(lines, "\n")
}

func (w wording) summary(s *Summary) []string {
	compare := func(name string, now, before int64) string {
		return fmt.Sprintf(w.compared, name, humanize.Comma(now), humanize.Comma(before))
	}
	days := s.From.Format(time.DateOnly) + " – " + s.To.Add(-time.Second).Format(time.DateOnly)
	lines := []string{
		joined(days, s.Team, s.Campaign, s.Tag, s.Code),
		compare(w.clicks, s.Week.Clicks, s.WeekBefore.Clicks),
		compare(w.conversions, s.Week.Conversions, s.WeekBefore.Conversions),
	}
	if len(s.Week.Revenue)+len(s.WeekBefore.Revenue) > 0 {
		now, before := cmp.Or(s.Week.Revenue.String(), "0"), cmp.Or(s.WeekBefore.Revenue.String(), "0")
		lines = append(lines, fmt.Sprintf(w.compared, w.revenue, now, before))
	}
	if len(s.Campaigns) > 0 {
		lines = append(lines, w.campaigns)
	}
	for i, c := range s.Campaigns {
		lines = append(lines, compare(fmt.Sprintf("%d. %s", i+1, c.Name), c.Week.Clicks, c.WeekBefore.Clicks))
	}
	return lines
}

// joined makes one line of the parts that are not empty.
func joined(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}

// markup replaces the characters with which some chat makes a mention, a link or a style.
var markup = strings.NewReplacer("@", "(at)", "<", "‹", ">", "›", "[", "(", "]", ")", "*", "∗", "~", "∼", "`", "'")

// plain makes a text one short line that mentions nobody and has no markup.
func plain(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.In(r, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			return ' '
		}
		return r
	}, markup.Replace(text))
	if len(text) > maxLineBytes {
		return strings.ToValidUTF8(text[:maxLineBytes], "") + "…"
	}
	return text
}
