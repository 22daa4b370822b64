// Package apipage is the reference of the API.
package apipage

import "duan/internal/web/dashboard/page"

// Routes lists the pages, with GET, and the acts of their forms, with POST.
func Routes() []page.Route {
	return []page.Route{
		route("GET /-/api", page.SignedIn, referencePage),
	}
}

// request adds this package's methods to what its handlers and templates can use.
type request struct {
	*page.View
}

func route(pattern string, access page.Access, handle func(*request) error) page.Route {
	return page.Route{Pattern: pattern, Access: access, Handler: func(v *page.View) error {
		return handle(&request{v})
	}}
}

func show[T any](rq *request, name, section string, data T) error {
	return page.Show(rq.View, name, section, struct {
		*request
		Data T
	}{rq, data})
}
