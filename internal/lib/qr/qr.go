// Package qr draws short URLs as QR codes. By default they are black on white, with
// the quiet zone that scanners need, and enough redundancy to survive a crease in
// print. It refuses colours that scanners cannot tell apart.
package qr

import (
	"image"
	"strings"

	goqr "github.com/piglig/go-qr"
)

// Format is a kind of image.
type Format string

// The kinds of image.
const (
	PNG Format = "png"
	SVG Format = "svg"
)

// The width of an image, in pixels.
const (
	MinSize     = 64
	DefaultSize = 512
	MaxSize     = 4096
)

// logoPercent is the most of a code's width that is cleared for a logo. That is under
// a tenth of its area, and level Q can restore a quarter.
const logoPercent = 30

// MediaType returns the format's Content-Type.
func (f Format) MediaType() string {
	if f == SVG {
		return "image/svg+xml"
	}
	return "image/png"
}

// Code is a QR code.
type Code struct {
	style
	modules *goqr.QrCode
	// width is in modules, with the margin.
	width int
	// cleared is the modules that make way for a logo.
	cleared image.Rectangle
}

// New encodes a short URL.
func New(shortURL string, options Options) (Code, error) {
	style, err := options.style()
	if err != nil {
		return Code{}, err
	}
	encode := goqr.EncodeText
	if options.Logo {
		encode = encodeForLogo
	}
	modules, err := encode(shortURL, style.level)
	if err != nil {
		return Code{}, errTooLongForQR.New()
	}
	c := Code{style: style, modules: modules, width: modules.Size() + 2*style.margin}
	if options.Logo {
		// A code's width is odd, so only an odd square lies in its middle.
		side := (modules.Size()*logoPercent/100 - 1) | 1
		corner := (c.width - side) / 2
		c.cleared = image.Rect(corner, corner, corner+side, corner+side)
	}
	return c, nil
}

// encodeForLogo raises the level to H, or to Q if only that keeps the middle free of
// an alignment pattern. A scanner that misses the pattern may take part of the logo for it.
func encodeForLogo(text string, least goqr.Ecc) (*goqr.QrCode, error) {
	const widestWithFreeMiddle = 41
	highest, err := goqr.EncodeText(text, goqr.High)
	if err != nil || highest.Size() <= widestWithFreeMiddle || least == goqr.High {
		return highest, err
	}
	smaller, err := goqr.EncodeText(text, goqr.Quartile)
	if err != nil || smaller.Size() <= widestWithFreeMiddle {
		return smaller, err
	}
	return highest, nil
}

func (c *Code) dark(x, y int) bool {
	if image.Pt(x, y).In(c.cleared) {
		return false
	}
	x, y = x-c.margin, y-c.margin
	return x >= 0 && y >= 0 && x < c.modules.Size() && y < c.modules.Size() && c.modules.Module(x, y)
}

// Check returns the error that Image would give whatever the short URL and the logo.
func Check(format Format, size int, options Options) error {
	if size < MinSize || size > MaxSize {
		return errBadQRSize.New(MinSize, MaxSize).In("size")
	}
	if format != PNG && format != SVG {
		return errBadQRFormat.New().In("format")
	}
	_, err := options.style()
	return err
}

// Image returns an image of a short URL that is size pixels wide. A PNG is wider if its
// modules would otherwise get less than two pixels each. logo is the one that
// options.Logo asks for, or nil if the service has none.
func Image(shortURL string, format Format, size int, options Options, logo *Logo) ([]byte, error) {
	if err := Check(format, size, options); err != nil {
		return nil, err
	}
	if !options.Logo {
		logo = nil
	} else if logo == nil {
		return nil, errNoQRLogo.New().In("logo")
	}
	c, err := New(shortURL, options)
	if err != nil {
		return nil, err
	}
	if format == SVG {
		return c.svg(size, logo), nil
	}
	return c.png(size, logo)
}

// Text draws the code in block characters, two modules to each. With colours it
// is black on white in any terminal; without, it suits dark text on a light ground.
func (c *Code) Text(colours bool) string {
	var out strings.Builder
	for y := 0; y < c.width; y += 2 {
		line := make([]rune, c.width)
		for x := range line {
			line[x] = map[[2]bool]rune{{false, false}: ' ', {true, false}: '▀', {false, true}: '▄', {true, true}: '█'}[[2]bool{c.dark(x, y), c.dark(x, y+1)}]
		}
		if colours {
			out.WriteString("\x1b[38;5;16;48;5;231m" + string(line) + "\x1b[0m\n")
		} else {
			out.WriteString(string(line) + "\n")
		}
	}
	return out.String()
}
