package api

import (
	"bytes"
	"context"
	"io"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"duan/internal/service/accounts"
	"duan/internal/service/stats"
)

// StatsQuery is what every statistics route takes.
type StatsQuery struct {
	stats.Period
	Format string `query:"format" enum:"json,csv" default:"json" doc:"With csv, the answer is text/csv in place of the JSON below."`
}

// ClickQuery is the filters of a report, which stats.ReadFilter reads.
type ClickQuery struct {
	Source  string `query:"source" doc:"Only clicks with this value, as the report's breakdown names it. Filters combine."`
	Country string `query:"country"`
	Region  string `query:"region"`
	Device  string `query:"device"`
	Browser string `query:"browser"`
	System  string `query:"system"`
	Rule    string `query:"rule"`
}

type linkStatsInput struct {
	LinkPath
	Repeated
	StatsQuery
	ClickQuery
	ExternalID string `query:"externalID" doc:"No clicks, unless the link has this id."`
}

type groupStatsInput struct {
	GroupQuery
	Repeated
	StatsQuery
	ClickQuery
	ExternalID string `query:"externalID" doc:"Only the links of the customer with this id."`
}

type topInput struct {
	GroupQuery
	Repeated
	StatsQuery
	Limit int `query:"limit" default:"10" minimum:"1" maximum:"1000"`
}

// file is an answer that is not always JSON.
type file struct {
	ContentType string `header:"Content-Type" hidden:"true"`
	Body        []byte
}

type table interface {
	WriteCSV(io.Writer) error
}

func (q *StatsQuery) answer(result table, err error) (*file, error) {
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	if q.Format == "csv" {
		err = result.WriteCSV(&out)
		return &file{ContentType: "text/csv; charset=utf-8", Body: out.Bytes()}, err
	}
	err = strictJSON.Marshal(&out, result)
	return &file{ContentType: "application/json", Body: out.Bytes()}, err
}

// gives describes an operation's answer, which comes in one of several types.
// schema is that of the first.
func gives(op huma.Operation, schema *huma.Schema, mediaTypes ...string) huma.Operation {
	content := make(map[string]*huma.MediaType)
	for _, mediaType := range mediaTypes {
		content[mediaType], schema = &huma.MediaType{Schema: schema}, &huma.Schema{Type: "string"}
	}
	op.Responses = map[string]*huma.Response{"200": {Description: "OK", Content: content}}
	return op
}

func (a *API) statsRoutes() {
	op := func(id, path, summary string, result reflect.Type) huma.Operation {
		// Naming text/csv here would make generated clients take every answer for maybe text.
		return gives(operation("Statistics", id, "GET", path, summary), a.schemaOf(result), "application/json")
	}
	report := reflect.TypeFor[stats.Report]()
	route(a, op("linkStats", "/links/{code}/stats", "Get a link's statistics", report),
		func(ctx context.Context, actor accounts.Actor, in *linkStatsInput) (*file, error) {
			var err error
			if in.Only, err = stats.ReadFilter(in.query); err != nil {
				return nil, err
			}
			result, err := a.Stats.OfLinkWithID(ctx, actor, in.ref(), in.ExternalID, in.Period)
			return in.answer(&result, err)
		})
	route(a, op("stats", "/stats", "Get the statistics of all links, or of a tag, channel or destination", report),
		func(ctx context.Context, actor accounts.Actor, in *groupStatsInput) (*file, error) {
			filter, err := in.filter()
			if err != nil {
				return nil, err
			}
			if in.Only, err = stats.ReadFilter(in.query); err != nil {
				return nil, err
			}
			result, err := a.Stats.OfGroup(ctx, actor, filter, in.Period)
			return in.answer(&result, err)
		})
	route(a, op("topLinks", "/stats/top", "Get the most clicked links of a period, by default 30 days", reflect.TypeFor[stats.Ranking]()),
		func(ctx context.Context, actor accounts.Actor, in *topInput) (*file, error) {
			filter, err := in.filter()
			if err != nil {
				return nil, err
			}
			result, err := a.Stats.Top(ctx, actor, filter, in.Period, in.Limit)
			return in.answer(&result, err)
		})
}

type zoneInput struct {
	Body stats.ZoneSetting
}

func (a *API) zoneRoutes() {
	route(a, operation("Statistics", "getZone", "GET", "/stats/zone", "Get the time zone in whose days visitors are counted"),
		func(ctx context.Context, actor accounts.Actor, _ *struct{}) (*body[stats.ZoneSetting], error) {
			return answer(a.Zone.Get(ctx, actor))
		})
	route(a, operation("Statistics", "setZone", "PUT", "/stats/zone", "Change that time zone"),
		func(ctx context.Context, actor accounts.Actor, in *zoneInput) (*body[stats.ZoneSetting], error) {
			return answer(a.Zone.Set(ctx, actor, in.Body))
		})
}
