package qr

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"image/color"
	"strings"

	goqr "github.com/piglig/go-qr"
)

// The quiet zone around a code, in modules. The standard asks for DefaultMargin.
const (
	DefaultMargin = 4
	MaxMargin     = 16
)

// minContrast is how much darker than its background a code must be, in percent of
// the way from white to black. Scanners see only shades of grey.
const minContrast = 40

var levels = map[string]goqr.Ecc{"L": goqr.Low, "M": goqr.Medium, "Q": goqr.Quartile, "H": goqr.High}

// Options are a user's choices, as they were typed. The zero value is black on white.
type Options struct {
	// Color and Background are like #1a2b3c or #123, with or without the #.
	Color, Background string
	// Level is the least error correction: L, M, Q or H. By default it is M.
	Level string
	// Margin is nil for DefaultMargin.
	Margin *int
	Logo   bool
}

// style is Options once they are checked.
type style struct {
	ink, paper color.RGBA
	level      goqr.Ecc
	margin     int
}

func (o Options) style() (s style, err error) {
	if s.ink, err = parseColor("color", cmp.Or(o.Color, "000")); err != nil {
		return style{}, err
	}
	if s.paper, err = parseColor("background", cmp.Or(o.Background, "fff")); err != nil {
		return style{}, err
	}
	if err := checkContrast(s.ink, s.paper); err != nil {
		return style{}, err
	}
	level, known := levels[strings.ToUpper(cmp.Or(o.Level, "M"))]
	if !known {
		return style{}, errBadQRLevel.New().In("level")
	}
	s.level = level
	s.margin = DefaultMargin
	if o.Margin != nil {
		s.margin = *o.Margin
	}
	if s.margin < 0 || s.margin > MaxMargin {
		return style{}, errBadQRMargin.New(MaxMargin).In("margin")
	}
	return s, nil
}

func parseColor(field, text string) (color.RGBA, error) {
	digits := strings.TrimPrefix(strings.TrimSpace(text), "#")
	if len(digits) == 3 {
		digits = string([]byte{digits[0], digits[0], digits[1], digits[1], digits[2], digits[2]})
	}
	rgb, err := hex.DecodeString(digits)
	if err != nil || len(rgb) != 3 {
		return color.RGBA{}, errBadQRColor.New().In(field)
	}
	return color.RGBA{R: rgb[0], G: rgb[1], B: rgb[2], A: 0xff}, nil
}

func checkContrast(ink, paper color.RGBA) error {
	grey := func(c color.Color) int { return int(color.GrayModel.Convert(c).(color.Gray).Y) }
	contrast := (grey(paper) - grey(ink)) * 100 / 0xff
	switch {
	case contrast <= -minContrast:
		return errQRInverted.New().In("color")
	case contrast < minContrast:
		return errQRColorsTooClose.New(minContrast).In("color")
	}
	return nil
}

func hexOf(c color.RGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }
