package server

import (
	"fmt"

	"duan/internal/link"
	"duan/internal/web/httpx"
	"duan/internal/web/router"
)

// ClientSettings are the settings for other programs that call the APIs.
type ClientSettings struct {
	Compat      []Product `placeholder:"PRODUCT" help:"shlink, yourls or both: serve that product's API at its own path too, /rest/ or /yourls-api.php. No link can then be there."`
	CORSOrigins []string  `name:"cors-origins" placeholder:"ORIGIN" help:"Origins, such as https://app.example.com, whose pages may call the APIs with a key. By default, none."`
}

// Product is another URL shortener, whose API duan serves.
type Product string

// productPaths has where each product serves its API.
var productPaths = map[Product]link.APIPath{"shlink": router.ShlinkPath, "yourls": router.YOURLSPath}

func (s ClientSettings) checkClients() error {
	for _, product := range s.Compat {
		if _, known := productPaths[product]; !known {
			return fmt.Errorf("--compat: %q is neither shlink nor yourls", product)
		}
	}
	for _, origin := range s.CORSOrigins {
		if err := httpx.CheckOrigin(origin); err != nil {
			return fmt.Errorf("--cors-origins: %w", err)
		}
	}
	return nil
}

// compatPaths returns the paths that --compat takes from links.
func (s ClientSettings) compatPaths() link.APIPaths {
	var paths link.APIPaths
	for _, product := range s.Compat {
		paths = append(paths, productPaths[product])
	}
	return paths
}
