package router

import (
	"net/http"
	"strings"

	"duan/internal/link"
)

// Where each other product has its own API.
const (
	ShlinkPath link.APIPath = "rest/"
	YOURLSPath link.APIPath = "yourls-api.php"
)

// adapter is another product's API. Its handler sees that product's paths, and prefix comes before those in duan.
type adapter struct {
	prefix  string
	path    link.APIPath
	handler http.Handler
}

// apis passes each request to an adapter, or else to duan's own API. It is no ServeMux,
// which would redirect a path that is not clean, and with it any key in the query.
type apis struct {
	own, mcp http.Handler
	adapters []adapter
}

// APIs returns one handler for all of them. A Router sends it a product's own path only if that is in Compat.
func APIs(own, mcp, shlink, yourls http.Handler) http.Handler {
	return apis{own: own, mcp: mcp, adapters: []adapter{{"/api/shlink", ShlinkPath, shlink}, {"/api/yourls", YOURLSPath, yourls}}}
}

func (all apis) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/api/mcp" {
		all.mcp.ServeHTTP(w, r)
		return
	}
	for _, a := range all.adapters {
		path, prefixed := strings.CutPrefix(r.URL.Path, a.prefix+"/")
		if !a.path.Serves(strings.TrimPrefix(path, "/")) {
			continue
		}
		handler := a.handler
		if prefixed {
			handler = http.StripPrefix(a.prefix, handler)
		}
		handler.ServeHTTP(w, r)
		return
	}
	all.own.ServeHTTP(w, r)
}
