package api

import (
	"context"
	"io"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"duan/internal/files/qrcodes"
	"duan/internal/lib/qr"
	"duan/internal/link"
	"duan/internal/service/accounts"
)

type qrInput struct {
	LinkPath
	QRStyle
}

type qrZipInput struct {
	link.Filter
	Repeated
	QRStyle
}

// QRStyle is the parameters that say how a QR code is drawn.
type QRStyle struct {
	Format     qr.Format `query:"format" enum:"png,svg" default:"png"`
	Size       int       `query:"size" default:"512" minimum:"64" maximum:"4096" doc:"The width in pixels."`
	Color      string    `query:"color" doc:"In hex, such as 1a2b3c. By default, black."`
	Background string    `query:"background" doc:"In hex, and well lighter than color. By default, white."`
	Level      string    `query:"level" doc:"The least error correction: L, M, Q or H. By default, M."`
	Margin     int       `query:"margin" default:"4" minimum:"0" maximum:"16" doc:"The free border, in modules."`
	Logo       bool      `query:"logo" doc:"Put the server's --qr-logo in the middle. That raises the level."`
	Source     string    `query:"source" doc:"Adds ?utm_source= with this name to the code's address, so that its scans are told from clicks."`
}

func (a *API) qrZip(_ context.Context, actor accounts.Actor, in *qrZipInput) (*huma.StreamResponse, error) {
	filter, err := in.filter()
	if err != nil {
		return nil, err
	}
	style := qrcodes.Style{Format: in.Format, Size: in.Size, Options: in.options(), Logo: a.QRLogo, Source: in.Source}
	return a.stream("application/zip", func(ctx context.Context, w io.Writer) error {
		set, err := qrcodes.Find(ctx, a.Query, a.Site, actor, filter, style)
		if err != nil {
			return err
		}
		return set.WriteZip(ctx, w, time.Now())
	}), nil
}

func (a *API) qrRoute() {
	many := operation("Links", "linksQR", "GET", "/qr", "Get the QR codes of up to 20,000 links, as a ZIP file")
	route(a, gives(many, &huma.Schema{Type: "string", Format: "binary"}, "application/zip"), a.qrZip)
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
			image, err := qr.Image(address, in.Format, in.Size, in.options(), a.QRLogo)
			return &file{ContentType: in.Format.MediaType(), Body: image}, err
		})
}

func (in *QRStyle) options() qr.Options {
	return qr.Options{
		Color: in.Color, Background: in.Background, Level: in.Level, Margin: &in.Margin, Logo: in.Logo,
	}
}
