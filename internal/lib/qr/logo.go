package qr

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	_ "image/gif"  // a logo's format
	_ "image/jpeg" // a logo's format
	"image/png"
	"io"
	"os"

	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp" // a logo's format
)

const (
	maxLogoFile = 5 << 20
	// A logo's longer side is at most maxLogoSide pixels in its file, and keptLogoSide in memory.
	maxLogoSide  = 4096
	keptLogoSide = 512
)

// LogoMemory is the most that drawing a code with a logo takes, in bytes.
const LogoMemory = 8 << 20

// Logo is a picture for the middle of codes. It is safe for concurrent use.
type Logo struct {
	picture *image.RGBA
	// png is the same picture without its file's metadata, for an SVG to hold.
	png []byte
}

// LoadLogo reads a PNG, JPEG, GIF or WebP file.
func LoadLogo(path string) (*Logo, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxLogoFile+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxLogoFile {
		return nil, fmt.Errorf("%s is larger than %d MiB", path, maxLogoFile>>20)
	}
	original, err := decodeLogo(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	size := original.Bounds().Size()
	picture := image.NewRGBA(image.Rectangle{Max: fit(size, min(max(size.X, size.Y), keptLogoSide))})
	draw.CatmullRom.Scale(picture, picture.Rect, original, original.Bounds(), draw.Src, nil)
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, picture); err != nil {
		return nil, err
	}
	return &Logo{picture: picture, png: encoded.Bytes()}, nil
}

func decodeLogo(data []byte) (image.Image, error) {
	config, _, err := image.DecodeConfig(bytes.NewReader(data))
	if errors.Is(err, image.ErrFormat) {
		return nil, errors.New("this is not a PNG, JPEG, GIF or WebP image; save the logo as PNG")
	}
	if err != nil {
		return nil, fmt.Errorf("the image is damaged: %w", err)
	}
	if min(config.Width, config.Height) < 1 || max(config.Width, config.Height) > maxLogoSide {
		return nil, fmt.Errorf("the image is %d by %d pixels, and each side must be from 1 to %d",
			config.Width, config.Height, maxLogoSide)
	}
	picture, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("the image is damaged: %w", err)
	}
	return picture, nil
}

// fit scales a size so that its longer side is side.
func fit(size image.Point, side int) image.Point {
	longer := max(size.X, size.Y)
	return image.Pt(max(1, size.X*side/longer), max(1, size.Y*side/longer))
}

// tile returns the logo on a background, as large as fits in the middle of a square.
func (l *Logo) tile(square image.Rectangle, background image.Image) *image.RGBA {
	size := fit(l.picture.Rect.Size(), square.Dx())
	corner := square.Min.Add(square.Size().Sub(size).Div(2))
	tile := image.NewRGBA(image.Rectangle{Min: corner, Max: corner.Add(size)})
	draw.Draw(tile, tile.Rect, background, image.Point{}, draw.Src)
	// BiLinear takes memory by the size of its result, and is better only for shrinking by over a half.
	var scaler draw.Scaler = draw.BiLinear
	if 2*max(size.X, size.Y) > max(l.picture.Rect.Dx(), l.picture.Rect.Dy()) {
		scaler = draw.ApproxBiLinear
	}
	scaler.Scale(tile, tile.Rect, l.picture, l.picture.Rect, draw.Over, nil)
	return tile
}
