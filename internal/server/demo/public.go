package demo

import (
	"context"
	"fmt"

	"duan/internal/link"
	"duan/internal/service/conversions"
	"duan/internal/store/tally"
)

const (
	shop = "https://tea.example.com"
	// publicDays is two months, so that the last has one to be compared with.
	publicDays = 60
)

// publicLinks are those on posters and profiles, the most visited last.
var publicLinks = []link.Record{
	{Code: "careers", LongURL: shop + "/about/jobs", Settings: link.Settings{Title: "Work with us"}},
	{Code: "brewing", LongURL: shop + "/guides/how-to-brew-oolong", Settings: link.Settings{Title: "How to brew oolong", Tags: []string{"blog"}}},
	{Code: "新茶", LongURL: shop + "/zh/新茶上市", Channel: "wechat", Settings: link.Settings{Title: "新茶上市"}},
	{Code: "app", LongURL: shop + "/app", Editable: true, Settings: link.Settings{
		Title: "Get our app", Tags: []string{"print"},
		Rules: link.Rules{{Name: "iPhone", LongURL: "https://apps.example.com/tea", Systems: []string{"iOS"}}},
	}},
	{Code: "menu", LongURL: shop + "/menu", Channel: "poster", Editable: true, Settings: link.Settings{Title: "Winter menu", Tags: []string{"print"}}},
}

func (f *filler) addPublicLinks(ctx context.Context) error {
	for i, record := range publicLinks {
		record.CreatedAt = f.now.AddDate(0, 0, -publicDays-1)
		if err := f.add(ctx, []link.Record{record}); err != nil {
			return err
		}
		for daysAgo := range publicDays {
			growth := 1.5 - float64(daysAgo)/publicDays
			visits := float64(f.Customers*(i+1)) / 150 * growth * (0.7 + 0.6*f.random.Float64())
			if err := f.visitPublic(ctx, &record, daysAgo, int(visits)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *filler) visitPublic(ctx context.Context, record *link.Record, daysAgo, visits int) error {
	row, err := f.find(ctx, record)
	if err != nil {
		return err
	}
	for range visits {
		at := f.timeOfDay(daysAgo)
		who := f.person(pick(f, "direct", "poster", "weibo.com", "google.com", "instagram.com", "xiaohongshu.com"))
		if len(record.Rules) > 0 && who.Values[tally.System] == "iOS" {
			who.Values[tally.Rule] = record.Rules[0].Name
		}
		if f.chance(0.08) {
			f.visit(at, row, f.bot())
		} else if f.visit(at, row, who) && record.Code == "menu" && f.chance(0.04) {
			f.order(conversions.Request{Code: record.Code, Time: at})
		}
	}
	return nil
}

// order completes a request, which is stored once all clicks are.
func (f *filler) order(r conversions.Request) {
	r.ID = fmt.Sprint("T", 100_001+len(f.orders))
	r.Amount, r.Currency = fmt.Sprintf("%d.%d0", 18+f.random.IntN(90), f.random.IntN(10)), "USD"
	f.orders = append(f.orders, r)
}
