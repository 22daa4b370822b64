package demo

import (
	"encoding/binary"
	"time"

	"duan/internal/node/visitor"
	"duan/internal/store/tally"
)

type place struct{ country, region string }

var places = []place{
	{"CN", "Guangdong"}, {"CN", "Shanghai"}, {"SG", ""}, {"CN", "Zhejiang"}, {"US", "California"}, {"MY", ""}, {"JP", ""}, {"DE", ""},
}

type equipment struct{ device, browser, system string }

var equipments = []equipment{
	{"mobile", "Safari", "iOS"}, {"mobile", "WeChat", "Android"}, {"mobile", "Chrome", "Android"}, {"desktop", "Chrome", "Windows"},
	{"desktop", "Safari", "macOS"}, {"tablet", "Safari", "iOS"}, {"desktop", "Edge", "Windows"},
}

func (f *filler) person(source string) visitor.Visitor {
	where, with := pick(f, places...), pick(f, equipments...)
	who := visitor.Visitor{Values: tally.Values{
		tally.Source: source, tally.Country: where.country, tally.Region: where.region,
		tally.Device: with.device, tally.Browser: with.browser, tally.System: with.system,
	}}
	binary.BigEndian.PutUint64(who.Identity[:], f.random.Uint64())
	return who
}

func (f *filler) bot() visitor.Visitor {
	return visitor.Visitor{CountsAs: pick(f,
		tally.Bot{Kind: tally.Scanner, Sign: tally.FromMailFilter}, tally.Bot{Kind: tally.Preview},
		tally.Bot{Kind: tally.Scanner, Sign: tally.FromDataCentre}, tally.Bot{Kind: tally.Robot},
	)}
}

// timeOfDay returns a moment of the day that was some days ago. Most are around lunch, or in the evening.
func (f *filler) timeOfDay(daysAgo int) time.Time {
	hour := pick(f, 20.5, 12.5, 16, 9) + 1.8*f.random.NormFloat64()
	midnight := time.Date(f.now.Year(), f.now.Month(), f.now.Day()-daysAgo, 0, 0, 0, 0, f.now.Location())
	return midnight.Add(time.Duration(hour * float64(time.Hour)))
}

// soon returns a delay that is mostly shorter than usual, and at times far longer.
func (f *filler) soon(usual time.Duration) time.Duration {
	return time.Duration(float64(usual) * f.random.ExpFloat64() * f.random.ExpFloat64())
}
