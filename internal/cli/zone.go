package cli

import (
	"context"
	"fmt"

	"duan/internal/service/stats"
)

type zoneCommand struct {
	Zone string `arg:"" optional:"" help:"An IANA time zone, such as Asia/Shanghai, to change to. For admins."`
	Remote
}

func (c *zoneCommand) Run(ctx context.Context, console Console) error {
	request := call{method: "GET", path: "/stats/zone"}
	if c.Zone != "" {
		request.method, request.body = "PUT", stats.ZoneSetting{Zone: c.Zone}
	}
	setting, err := ask[stats.ZoneSetting](ctx, &c.Remote, request)
	if err != nil {
		return err
	}
	if c.JSON {
		return console.printJSON(setting)
	}
	_, err = fmt.Fprintln(console.Out, setting.Zone)
	return err
}
