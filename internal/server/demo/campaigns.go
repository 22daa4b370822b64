package demo

import (
	"context"
	"fmt"
	"time"

	"duan/internal/link"
	"duan/internal/service/conversions"
)

const day = 24 * time.Hour

// Member is the user who owns the campaigns.
const Member = "marketing"

type campaign struct {
	name, path string
	age        time.Duration
	channels   []channel
}

type channel struct {
	name string
	// clicked is the part of its links that people open.
	clicked float64
}

var campaigns = []campaign{
	{"会员日", "/zh/members", 24*day + 3*time.Hour, []channel{{"wechat", 0.27}}},
	{"Gift boxes", "/gifts", 16 * day, []channel{{"email", 0.09}, {"sms", 0.13}}},
	{"Winter teas", "/winter", 8*day + 5*time.Hour, []channel{{"sms", 0.24}, {"email", 0.12}}},
	{"Flash sale", "/sale", 7 * time.Hour, []channel{{"sms", 0.21}, {"email", 0.08}}},
}

func (f *filler) send(ctx context.Context, c campaign) error {
	const atOnce = 500
	for _, ch := range c.channels {
		for first := 0; first < f.Customers; first += atOnce {
			records := make([]link.Record, min(atOnce, f.Customers-first))
			for i := range records {
				records[i] = f.personalLink(c, ch, first+i)
			}
			if err := f.add(ctx, records); err != nil {
				return err
			}
			for i := range records {
				if err := f.deliver(ctx, &records[i], ch); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (f *filler) personalLink(c campaign, ch channel, customer int) link.Record {
	const letters = "ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz23456789"
	code := make([]byte, 8)
	for i := range code {
		code[i] = letters[f.random.IntN(len(letters))]
	}
	id := fmt.Sprint("C", 10_001+customer)
	kept := link.Metadata{
		"tier": []string{"new", "regular", "regular", "gold"}[customer%4],
		"city": []string{"Shanghai", "Shenzhen", "Singapore"}[customer%3],
	}
	return link.Record{
		Code: string(code), ExactCase: true, LongURL: shop + c.path + "?c=" + id + "&utm_source=" + ch.name,
		Campaign: c.name, Channel: ch.name, Owner: Member, CreatedAt: f.now.Add(-c.age + time.Duration(customer)*time.Millisecond),
		Settings: link.Settings{ExternalID: id, Metadata: kept},
	}
}

// deliver makes up what became of one message.
func (f *filler) deliver(ctx context.Context, record *link.Record, ch channel) error {
	rate := ch.clicked
	if record.Metadata["tier"] == "gold" {
		rate *= 1.8
	}
	isScanned, isClicked := ch.name == "email" && f.chance(0.3), f.chance(rate)
	if !isScanned && !isClicked {
		return nil
	}
	row, err := f.find(ctx, record)
	if err != nil {
		return err
	}
	if isScanned {
		f.visit(record.CreatedAt.Add(20*time.Second), row, f.bot())
	}
	at, who := record.CreatedAt.Add(time.Minute+f.soon(14*time.Hour)), f.person("direct")
	if !isClicked || !f.visit(at, row, who) {
		return nil
	}
	if bought := at.Add(f.soon(time.Hour)); f.chance(0.17) && bought.Before(f.now) {
		f.order(conversions.Request{ExternalID: record.ExternalID, Time: bought, Owner: Member})
	}
	for f.chance(0.3) {
		at = at.Add(f.soon(day))
		f.visit(at, row, who)
	}
	return nil
}
