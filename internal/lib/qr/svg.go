package qr

import (
	"encoding/base64"
	"fmt"
)

// svg draws the modules as one path. logo may be nil.
func (c *Code) svg(size int, logo *Logo) []byte {
	out := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[1]d"`, size)
	out = fmt.Appendf(out, ` viewBox="0 0 %[1]d %[1]d" shape-rendering="crispEdges">`, c.width)
	out = fmt.Appendf(out, `<rect width="%[1]d" height="%[1]d" fill="%s"/>`, c.width, hexOf(c.paper))
	out = fmt.Appendf(out, `<path fill="%s" d="`, hexOf(c.ink))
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
	out = append(out, `"/>`...)
	if logo != nil {
		// Half a module stays free around it. Older design programs read only xlink:href.
		out = fmt.Appendf(out, `<image x="%[1]d.5" y="%[1]d.5" width="%[2]d" height="%[2]d"`,
			c.cleared.Min.X, c.cleared.Dx()-1)
		out = append(out, ` xmlns:xlink="http://www.w3.org/1999/xlink" xlink:href="data:image/png;base64,`...)
		out = base64.StdEncoding.AppendEncode(out, logo.png)
		out = append(out, `"/>`...)
	}
	return append(out, "</svg>\n"...)
}
