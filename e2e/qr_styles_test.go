package e2e

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"golang.org/x/image/draw"
)

var logoRed = color.RGBA{R: 0xe0, G: 0x10, B: 0x20, A: 0xff}

func pngOf(t testing.TB, picture image.Image) string {
	var out bytes.Buffer
	must(t, png.Encode(&out, picture))
	return out.String()
}

func readPNG(t testing.TB, data string) image.Image {
	t.Helper()
	picture, err := png.Decode(strings.NewReader(data))
	must(t, err)
	return picture
}

// busyLogo is hard on scanners: blocks of black and white, around a red middle.
func busyLogo(t testing.TB) string {
	random := rand.New(rand.NewPCG(1, 2))
	logo := image.NewRGBA(image.Rect(0, 0, 120, 120))
	for i := range 100 {
		block := image.Rect(0, 0, 12, 12).Add(image.Pt(i%10, i/10).Mul(12))
		draw.Draw(logo, block, []image.Image{image.Black, image.White}[random.IntN(2)], image.Point{}, draw.Src)
	}
	draw.Draw(logo, logo.Rect.Inset(40), image.NewUniform(logoRed), image.Point{}, draw.Src)
	return pngOf(t, logo)
}

func startWithLogo(t testing.TB) *server {
	s := newServer(t, "--base-url", "https://s.example")
	s.flags = append(s.flags, "--qr-logo", s.shell.file("logo.png", busyLogo(t)))
	s.start()
	return s
}

func shrunk(t testing.TB, data string) string {
	picture, small := readPNG(t, data), image.NewRGBA(image.Rect(0, 0, 200, 200))
	draw.BiLinear.Scale(small, small.Rect, picture, picture.Bounds(), draw.Src, nil)
	return pngOf(t, small)
}

// wantPixel checks the colour at a point of the diagonal, given in percent.
func wantPixel(t testing.TB, what, data string, percent int, want color.RGBA) {
	t.Helper()
	picture := readPNG(t, data)
	at := picture.Bounds().Dx() * percent / 100
	if got := color.RGBAModel.Convert(picture.At(at, at)); got != want {
		t.Errorf("%s has the colour %v at %d%%, want %v", what, got, percent, want)
	}
}

func TestStyledQRCodesScanAlsoAt200Pixels(t *testing.T) {
	t.Parallel()
	s := startWithLogo(t)
	b := openTab(t, s)
	b.allow("file://" + s.shell.home)
	styles := []string{
		"", "level=L", "level=q", "level=H", "margin=0", "margin=1", "margin=16", "color=%23c00&background=ffeecc",
		// These two have the least contrast that is allowed.
		"color=999", "background=666",
		"logo=true", "logo=true&level=L&margin=0", "logo=true&margin=16&color=1a237e&background=fff8e1", "logo=true&color=999",
	}
	// The longer URL has 74 characters, the most with which a logo hides no alignment pattern.
	for _, l := range []link{s.create(newLink{LongURL: example(1)}), s.create(aliased("春季特卖会场-1"))} {
		get := func(query string) string { return s.mustCall(http.MethodGet, linkPath(l.Code)+"/qr?"+query, "").body }
		page := "<!doctype html><body style='margin:0;line-height:0'>"
		for _, style := range styles {
			picture := get(style)
			wantScanned(t, "the PNG with "+style, picture, l.ShortURL)
			wantScanned(t, "the shrunk PNG with "+style, shrunk(t, picture), l.ShortURL)
			page += strings.TrimSpace(get("format=svg&size=200&" + style))
		}
		b.do(chromedp.Navigate("file://" + s.shell.file("drawn.html", page+"</body>")))
		sheet := readPNG(t, b.picture("body"))
		perRow := sheet.Bounds().Dx() / 200
		for i, style := range styles {
			cell := image.NewRGBA(image.Rect(0, 0, 200, 200))
			draw.Draw(cell, cell.Rect, sheet, image.Pt(i%perRow, i/perRow).Mul(200), draw.Src)
			picture := pngOf(t, cell)
			wantScanned(t, "the SVG with "+style, picture, l.ShortURL)
			if strings.Contains(style, "logo") {
				wantPixel(t, "the SVG with "+style, picture, 50, logoRed)
			}
		}
		if get("logo=true&level=L") != get("logo=true&level=Q") || get("level=L") == get("level=H") {
			t.Error("the level does not count, or a logo does not raise it")
		}
	}
}

func TestTheCommandAndTheDashboardStyleAQRCode(t *testing.T) {
	t.Parallel()
	s := startWithLogo(t)
	l := s.create(aliased("poster"))
	wantStyled := func(what, picture string) {
		t.Helper()
		wantScanned(t, what, picture, l.ShortURL)
		wantPixel(t, what, picture, 0, color.RGBA{R: 0xff, G: 0xee, B: 0xcc, A: 0xff})
		wantPixel(t, what, picture, 6, color.RGBA{R: 0x11, G: 0x22, B: 0x66, A: 0xff})
		wantPixel(t, what, picture, 50, logoRed)
	}
	wantStyled("the command's PNG", s.shell.run(exitDone,
		"qr", l.Code, "--format", "png", "--color", "#126", "--background", "fec", "--margin", "1", "--logo").stdout)
	wantText(t, "the refusal", s.shell.run(exitUsage, "qr", l.Code, "--logo").stderr, "-o code.png")
	wantText(t, "the refusal", s.shell.run(exitUsage, "qr", l.Code, "-o", "a.png", "--color", "eee").stderr, "too close")

	b := signedInTab(t, s)
	b.open("/-/link?code=poster")
	b.follow(".pages [href*=qr]")
	choose := func(name, value string) {
		b.fill(name, value)
		b.eval(`String(document.activeElement.dispatchEvent(new Event("input", {bubbles: true})))`)
	}
	choose("color", "#eeeeee")
	b.await("#qr-preview", "too close to scan")
	choose("color", "#112266")
	choose("background", "#ffeecc")
	choose("margin", "1")
	b.click("[name=logo]")
	eventually(t, func() error {
		if address := b.eval("location.search"); !strings.Contains(address, "logo=on") {
			return fmt.Errorf("the preview is still that of %s", address)
		}
		return nil
	})
	wantPixel(t, "the live preview", b.picture("#qr-preview img"), 50, logoRed)
	wantStyled("the download", b.download("[value=png]", "poster.png"))
	// A change of language keeps the choices, and draws them with no script.
	b.follow("[name=language][value=zh-Hans]")
	b.await("#qr-form", "背景色")
	wantScanned(t, "the preview", b.picture("#qr-preview img"), l.ShortURL)
	wantPixel(t, "the preview", b.picture("#qr-preview img"), 50, logoRed)
}

func TestQRCodesThatCannotBeDrawnOrScannedAreRefused(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.create(aliased("a"))
	for query, want := range map[string]string{
		"color=9a9a9a": "too close", "background=656565": "too close", "color=f00&background=0a0": "too close",
		"color=fff&background=000": "swap", "color=red": "hexadecimal", "background=%22/%3E": "hexadecimal",
		"level=X": "L, M, Q or H", "margin=17": "16", "margin=-1": "margin", "logo=true": "--qr-logo",
	} {
		_, err := s.call(http.MethodGet, "/links/a/qr?"+query, "")
		if !isProblem(err, http.StatusUnprocessableEntity, "invalid-field") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want a refusal with %q", query, err, want)
		}
	}
	page := s.signIn("admin").get("qr?code=a&format=png&color=%23eeeeee", http.StatusUnprocessableEntity).body
	wantText(t, "the page", page, "too close to scan", `value="#eeeeee"`)

	for content, want := range map[string]string{
		"<svg/>": "save the logo as PNG", busyLogo(t)[:100]: "damaged", strings.Repeat("x", 5<<20+1): "5 MiB",
		pngOf(t, image.NewGray(image.Rect(0, 0, 4097, 1))): "4097 by 1",
	} {
		refused := newServer(t, "--qr-logo", s.shell.file("logo.png", content))
		wantText(t, "the refusal", refused.refusedStart(), "--qr-logo", want)
	}
}
