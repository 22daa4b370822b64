package linkpages

import (
	"html/template"

	"duan/internal/lib/fault"
	"duan/internal/lib/qr"
	"duan/internal/link"
	"duan/internal/web/dashboard/page"
)

// printSize is the width of a downloaded code, unless its user chooses another.
const printSize = 1024

type qrData struct {
	Link link.View
	// Preview is empty if the choices are refused.
	Preview template.URL
	HasLogo bool
}

// qrPage lets its user design a link's QR code. With a format, it is that code's download.
func qrPage(rq *request) error {
	view, err := rq.App.Links.Get(rq.Context(), rq.Actor(), rq.Ref())
	if err != nil {
		return err
	}
	format := qr.Format(rq.Text("format"))
	isDownload := format != ""
	if !isDownload {
		format = qr.SVG
	}
	data := qrData{Link: view, HasLogo: rq.App.QRLogo != nil}
	image, err := drawQR(rq, view.ShortURL, format)
	switch {
	case err != nil:
		// The problem is shown in place of the preview, and not beside a field.
		rq.Fail(fault.Explain(err).In(""))
	case isDownload:
		rq.Attach(view.Code + "." + string(format))
		rq.Writer.Header().Set("Content-Type", format.MediaType())
		_, _ = rq.Writer.Write(image)
		return nil
	default:
		data.Preview = page.InlineSVG(image)
	}
	return show(rq, "qr", "links", data)
}

func drawQR(rq *request, shortURL string, format qr.Format) ([]byte, error) {
	size, err := rq.NumberOr("size", printSize)
	if err != nil {
		return nil, err
	}
	margin, err := rq.NumberOr("margin", qr.DefaultMargin)
	if err != nil {
		return nil, err
	}
	address, err := link.WithSource(shortURL, rq.Text("source"))
	if err != nil {
		return nil, err
	}
	options := qr.Options{
		Color: rq.Text("color"), Background: rq.Text("background"), Level: rq.Text("level"),
		Margin: &margin, Logo: rq.Checked("logo"),
	}
	return qr.Image(address, format, size, options, rq.App.QRLogo)
}
