// Package qr draws short URLs as QR codes: black on white, with the quiet zone
// that scanners need, and enough redundancy to survive a crease in print.
package qr

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"strings"

	goqr "github.com/piglig/go-qr"

	"duan/internal/lib/yield"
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

const quietZone = 4

// MediaType returns the format's Content-Type.
func (f Format) MediaType() string {
	if f == SVG {
		return "image/svg+xml"
	}
	return "image/png"
}

// Code is a QR code.
type Code struct {
	modules *goqr.QrCode
	// width is in modules, with the quiet zone.
	width int
}

// New encodes a short URL.
func New(shortURL string) (Code, error) {
	modules, err := goqr.EncodeText(shortURL, goqr.Medium)
	if err != nil {
		return Code{}, errTooLongForQR.New()
	}
	return Code{modules: modules, width: modules.Size() + 2*quietZone}, nil
}

func (c Code) dark(x, y int) bool {
	x, y = x-quietZone, y-quietZone
	return x >= 0 && y >= 0 && x < c.modules.Size() && y < c.modules.Size() && c.modules.Module(x, y)
}

// Image returns an image of a short URL that is size pixels wide. A PNG is wider
// if its modules would otherwise get less than two pixels each.
func Image(shortURL string, format Format, size int) ([]byte, error) {
	if size < MinSize || size > MaxSize {
		return nil, errBadQRSize.New(MinSize, MaxSize).In("size")
	}
	c, err := New(shortURL)
	switch {
	case err != nil:
		return nil, err
	case format == SVG:
		return c.svg(size), nil
	case format == PNG:
		return c.png(size)
	}
	return nil, errBadQRFormat.New().In("format")
}

// png keeps modules whole pixels wide, and gives what is left over to the margin.
func (c Code) png(size int) ([]byte, error) {
	size = max(size, 2*c.width)
	scale := size / c.width
	picture := drawing{code: c, size: size, scale: scale, margin: (size - scale*c.width) / 2}
	var out bytes.Buffer
	err := png.Encode(&out, picture)
	return out.Bytes(), err
}

// drawing is an image.PalettedImage that works each pixel out when it is asked
// for, since the largest picture would otherwise take 16 MB.
type drawing struct {
	code                Code
	size, scale, margin int
}

var palette = color.Palette{color.White, color.Black}

func (d drawing) ColorModel() color.Model { return palette }

func (d drawing) Bounds() image.Rectangle { return image.Rect(0, 0, d.size, d.size) }

func (d drawing) At(x, y int) color.Color { return palette[d.ColorIndexAt(x, y)] }

func (d drawing) ColorIndexAt(x, y int) uint8 {
	if x == 0 {
		yield.IfDue()
	}
	if x >= d.margin && y >= d.margin && d.code.dark((x-d.margin)/d.scale, (y-d.margin)/d.scale) {
		return 1
	}
	return 0
}

func (c Code) svg(size int) []byte {
	out := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[1]d" viewBox="0 0 %[2]d %[2]d" shape-rendering="crispEdges">`+
		`<rect width="%[2]d" height="%[2]d" fill="#fff"/><path d="`, size, c.width)
	for y := range c.width {
		for x := 0; x < c.width; x++ {
			start := x
			for c.dark(x, y) {
				x++
			}
			if x > start {
				out = fmt.Appendf(out, "M%d %dh%dv1h-%[3]dz", start, y, x-start)
			}
		}
	}
	return append(out, `"/></svg>`+"\n"...)
}

// Text draws the code in block characters, two modules to each. With colours it
// is black on white in any terminal; without, it suits dark text on a light ground.
func (c Code) Text(colours bool) string {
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
