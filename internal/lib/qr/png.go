package qr

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
)

// png keeps modules whole pixels wide, and gives what is left over to the margin. logo may be nil.
func (c *Code) png(size int, logo *Logo) ([]byte, error) {
	size = max(size, 2*c.width)
	scale := size / c.width
	plain := &drawing{
		code: c, size: size, scale: scale, spare: (size - scale*c.width) / 2,
		palette: color.Palette{c.paper, c.ink},
	}
	var picture image.Image = plain
	if logo != nil {
		square := image.Rectangle{Min: c.cleared.Min.Mul(scale), Max: c.cleared.Max.Mul(scale)}
		square = square.Add(image.Pt(plain.spare, plain.spare)).Inset(scale / 2)
		picture = &overlaid{under: plain, tile: logo.tile(square, image.NewUniform(c.paper))}
	}
	var out bytes.Buffer
	err := png.Encode(&out, picture)
	return out.Bytes(), err
}

// drawing is an image.PalettedImage that works each pixel out when it is asked
// for, since the largest picture would otherwise take 16 MB.
type drawing struct {
	code *Code
	// spare is the pixels that are left over on each side.
	size, scale, spare int
	palette            color.Palette
}

func (d *drawing) ColorModel() color.Model { return d.palette }

func (d *drawing) Bounds() image.Rectangle { return image.Rect(0, 0, d.size, d.size) }

func (d *drawing) At(x, y int) color.Color { return d.palette[d.ColorIndexAt(x, y)] }

func (d *drawing) ColorIndexAt(x, y int) uint8 {
	if x >= d.spare && y >= d.spare && d.code.dark((x-d.spare)/d.scale, (y-d.spare)/d.scale) {
		return 1
	}
	return 0
}

// overlaid is a drawing with a logo on it, in full colour.
type overlaid struct {
	under *drawing
	tile  *image.RGBA
}

func (o *overlaid) ColorModel() color.Model { return color.RGBAModel }

func (o *overlaid) Bounds() image.Rectangle { return o.under.Bounds() }

// Opaque spares the encoder a look at every pixel.
func (o *overlaid) Opaque() bool { return true }

func (o *overlaid) At(x, y int) color.Color {
	if image.Pt(x, y).In(o.tile.Rect) {
		return o.tile.RGBAAt(x, y)
	}
	return o.under.At(x, y)
}
