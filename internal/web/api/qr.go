package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"duan/internal/lib/qr"
	"duan/internal/service/accounts"
)

type qrInput struct {
	LinkPath
	Format qr.Format `query:"format" enum:"png,svg" default:"png"`
	Size   int       `query:"size" default:"512" minimum:"64" maximum:"4096" doc:"The width in pixels."`
}

func (a *API) qrRoute() {
	op := operation("Links", "linkQR", "GET", "/links/{code}/qr", "Get a link's QR code")
	route(a, gives(op, &huma.Schema{Type: "string", Format: "binary"}, qr.PNG.MediaType(), qr.SVG.MediaType()),
		func(ctx context.Context, actor accounts.Actor, in *qrInput) (*file, error) {
			row, err := a.Links.Find(ctx, actor, in.ref())
			if err != nil {
				return nil, err
			}
			image, err := qr.Image(a.Site.ShortURL(row.Ref), in.Format, in.Size)
			return &file{ContentType: in.Format.MediaType(), Body: image}, err
		})
}
