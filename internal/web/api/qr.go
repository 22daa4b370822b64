package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"duan/internal/lib/qr"
	"duan/internal/link"
	"duan/internal/service/accounts"
)

type qrInput struct {
	LinkPath
	Format     qr.Format `query:"format" enum:"png,svg" default:"png"`
	Size       int       `query:"size" default:"512" minimum:"64" maximum:"4096" doc:"The width in pixels."`
	Color      string    `query:"color" doc:"In hex, such as 1a2b3c. By default, black."`
	Background string    `query:"background" doc:"In hex, and well lighter than color. By default, white."`
	Level      string    `query:"level" doc:"The least error correction: L, M, Q or H. By default, M."`
	Margin     int       `query:"margin" default:"4" minimum:"0" maximum:"16" doc:"The free border, in modules."`
	Logo       bool      `query:"logo" doc:"Put the server's --qr-logo in the middle. That raises the level."`
	Source     string    `query:"source" doc:"Adds ?utm_source= with this name to the code's address, so that its scans are told from clicks."`
}

func (a *API) qrRoute() {
	op := operation("Links", "linkQR", "GET", "/links/{code}/qr", "Get a link's QR code")
	route(a, gives(op, &huma.Schema{Type: "string", Format: "binary"}, qr.PNG.MediaType(), qr.SVG.MediaType()),
		func(ctx context.Context, actor accounts.Actor, in *qrInput) (*file, error) {
			row, err := a.Links.Find(ctx, actor, in.ref())
			if err != nil {
				return nil, err
			}
			address, err := link.WithSource(a.Site.ShortURL(row.Ref), in.Source)
			if err != nil {
				return nil, err
			}
			options := qr.Options{
				Color: in.Color, Background: in.Background, Level: in.Level, Margin: &in.Margin, Logo: in.Logo,
			}
			image, err := qr.Image(address, in.Format, in.Size, options, a.QRLogo)
			return &file{ContentType: in.Format.MediaType(), Body: image}, err
		})
}
