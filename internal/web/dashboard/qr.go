package dashboard

import (
	"encoding/base64"
	"html/template"

	"duan/internal/lib/fault"
	"duan/internal/lib/qr"
	"duan/internal/link"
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
func (d *Dashboard) qrPage(rq *request) error {
	view, err := d.Links.Get(rq.Context(), rq.actor(), rq.ref())
	if err != nil {
		return err
	}
	format := qr.Format(rq.text("format"))
	isDownload := format != ""
	if !isDownload {
		format = qr.SVG
	}
	data := qrData{Link: view, HasLogo: d.QRLogo != nil}
	image, err := d.drawQR(rq, view.ShortURL, format)
	switch {
	case err != nil:
		// The problem is shown in place of the preview, and not beside a field.
		rq.fail(fault.Explain(err).In(""))
	case isDownload:
		rq.attach(view.Code + "." + string(format))
		rq.w.Header().Set("Content-Type", format.MediaType())
		_, _ = rq.w.Write(image)
		return nil
	default:
		data.Preview = inlineSVG(image)
	}
	return show(rq, "qr", "links", data)
}

func (d *Dashboard) drawQR(rq *request, shortURL string, format qr.Format) ([]byte, error) {
	size, err := rq.numberOr("size", printSize)
	if err != nil {
		return nil, err
	}
	margin, err := rq.numberOr("margin", qr.DefaultMargin)
	if err != nil {
		return nil, err
	}
	options := qr.Options{
		Color: rq.text("color"), Background: rq.text("background"), Level: rq.text("level"),
		Margin: &margin, Logo: rq.checked("logo"),
	}
	return qr.Image(shortURL, format, size, options, d.QRLogo)
}

func (rq *request) numberOr(name string, usual int) (int, error) {
	if rq.text(name) == "" {
		return usual, nil
	}
	n, err := rq.number(name)
	return int(n), err
}

// plainQR returns a black and white code for a page to show.
func plainQR(shortURL string) (template.URL, error) {
	image, err := qr.Image(shortURL, qr.SVG, qr.DefaultSize, qr.Options{}, nil)
	return inlineSVG(image), err
}

func inlineSVG(image []byte) template.URL {
	return template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(image))
}
