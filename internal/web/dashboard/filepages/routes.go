// Package filepages is the pages for uploading sheets and imports, and for exports.
package filepages

import (
	"duan/internal/web/dashboard/page"
	"duan/internal/web/dashboard/widget"
)

// Routes lists the pages, with GET, and the acts of their forms, with POST.
func Routes() []page.Route {
	return []page.Route{
		route("GET /-/files", page.SignedIn, filesPage),
		route("POST /-/files", page.Transfers, upload),
		route("GET /-/files/{id}", page.SignedIn, jobPage),
		route("POST /-/files/{id}", page.SignedIn, changeJob),
		route("GET /-/files/{id}/result", page.Transfers, jobResult),
		route("GET /-/export", page.Transfers, exportLinks),
	}
}

// request adds this package's methods to what its handlers and templates can use.
type request struct {
	*widget.Kit
}

func route(pattern string, access page.Access, handle func(*request) error) page.Route {
	return page.Route{Pattern: pattern, Access: access, Handler: func(v *page.View) error {
		return handle(&request{&widget.Kit{View: v}})
	}}
}

func show[T any](rq *request, name, section string, data T) error {
	return page.Show(rq.View, name, section, struct {
		*request
		Data T
	}{rq, data})
}
