package api

import (
	"path"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"duan/internal/service/abuse"
	"duan/internal/service/backup"
	"duan/internal/service/campaigns"
	"duan/internal/service/stats"
)

// Generated clients use the names of schemas, so those stay when a type moves. schemaPrefixes has the
// packages whose schemas are not named after them, and schemaNames the types that follow no rule.
var (
	schemaPrefixes = map[string]string{
		"abuse":    "Admin",
		"accounts": "Account",
		"batch":    "Links",
		"domains":  "Admin",
		"keys":     "Account",
		"sessions": "Account",
		"api":      "",
	}
	schemaNames = map[reflect.Type]string{
		reflect.TypeFor[abuse.Report]():           "AuditReport",
		reflect.TypeFor[abuse.ReportPage]():       "AuditReportPage",
		reflect.TypeFor[backup.MoveProgress]():    "MovingProgress",
		reflect.TypeFor[backup.MoveRequest]():     "MovingRequest",
		reflect.TypeFor[campaigns.Share]():        "SharesShare",
		reflect.TypeFor[campaigns.ShareList]():    "SharesList",
		reflect.TypeFor[campaigns.ShareRequest](): "SharesRequest",
		reflect.TypeFor[stats.Click]():            "FeedClick",
		reflect.TypeFor[stats.ClickPage]():        "FeedPage",
	}
)

// schemaName names a schema for its package and type, such as LinkRequest.
func schemaName(t reflect.Type, hint string) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if name, listed := schemaNames[t]; listed {
		return name
	}
	name := huma.DefaultSchemaNamer(t, hint)
	if t.PkgPath() == "" {
		return name
	}
	pkg := path.Base(t.PkgPath())
	prefix, listed := schemaPrefixes[pkg]
	if !listed {
		prefix = strings.ToUpper(pkg[:1]) + pkg[1:]
	}
	return prefix + name
}
