// Package brand is the operator's name, logo and colour, for the pages that visitors see.
package brand

import (
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"image/color"
	"mime"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// maxLogo keeps a visitor's page small, since the logo is inside it.
const maxLogo = 32 << 10

// Options are the operator's settings.
type Options struct {
	BrandName  string `placeholder:"NAME" help:"Your name, for the pages that visitors see, and for shared pages."`
	BrandLogo  string `placeholder:"FILE" help:"Your logo for those pages: a PNG, JPEG, WebP or SVG file of up to 32 KiB."`
	BrandColor string `default:"#2f5be8" placeholder:"#RRGGBB" help:"The colour of visitors' pages."`
}

// Brand is ready for a template. The zero Brand has no name, logo or colour.
type Brand struct {
	Name string
	Logo template.URL
	// Color is the operator's, and Ink is black or white, whichever can be read on it.
	Color, Ink template.CSS
}

// Load checks the settings, and reads the logo.
func (o Options) Load() (Brand, error) {
	var c color.RGBA
	_, err := fmt.Sscanf(o.BrandColor, "#%02x%02x%02x", &c.R, &c.G, &c.B)
	if err != nil || len(o.BrandColor) != len("#rrggbb") {
		return Brand{}, fmt.Errorf("--brand-color: %q is not a colour such as #2f5be8", o.BrandColor)
	}
	b := Brand{Name: o.BrandName, Color: template.CSS(fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B)), Ink: "#fff"}
	const middleGrey = 125
	if color.GrayModel.Convert(c).(color.Gray).Y > middleGrey {
		b.Ink = "#000"
	}
	if o.BrandLogo == "" {
		return b, nil
	}
	if b.Logo, err = readLogo(o.BrandLogo); err != nil {
		return Brand{}, fmt.Errorf("--brand-logo: %w", err)
	}
	return b, nil
}

func readLogo(path string) (template.URL, error) {
	ending := strings.ToLower(filepath.Ext(path))
	if !slices.Contains([]string{".png", ".jpg", ".jpeg", ".webp", ".svg"}, ending) {
		return "", errors.New("the file's name must end in .png, .jpg, .webp or .svg")
	}
	image, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	if len(image) > maxLogo {
		return "", fmt.Errorf("the file has %d bytes, and the most is %d", len(image), maxLogo)
	}
	return template.URL("data:" + mime.TypeByExtension(ending) + ";base64," + base64.StdEncoding.EncodeToString(image)), nil
}
