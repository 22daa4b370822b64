package api

import (
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"duan/internal/service/stats"
	"duan/internal/store/tally"
)

// describeBreakdowns adds to the OpenAPI file the members that reports and clicks have for each dimension.
func (a *API) describeBreakdowns() {
	schemas := a.huma.OpenAPI().Components.Schemas
	report := schemas.Schema(reflect.TypeFor[stats.Report](), false, "")
	click := schemas.Schema(reflect.TypeFor[stats.Click](), false, "")
	share := a.schemaOf(reflect.TypeFor[stats.Share]())
	for d := range tally.Dimensions {
		b := d.Breakdown()
		report.Properties[b.List] = &huma.Schema{Type: huma.TypeArray, Items: share, Description: b.Doc}
		report.Required = append(report.Required, b.List)
		click.Properties[b.Field] = &huma.Schema{Type: huma.TypeString, Description: b.Doc}
	}
}
