package main

import (
	"bytes"
	"context"
	"fmt"
	"net/http"

	"duan/internal/testlab/cluster"
)

// moveLive moves a node on SQLite to PostgreSQL while it serves.
func (f *fleet) moveLive(ctx context.Context, _ fault) error {
	server, err := f.lab.Start(ctx, cluster.Postgres)
	if err != nil {
		return err
	}
	target, err := server.NewStore(ctx)
	if err != nil {
		return err
	}
	n := f.nodes[0]
	body := fmt.Appendf(nil, `{"to": %q}`, target)
	got := callAPI(ctx, n, request{method: http.MethodPost, path: "/move", key: adminKey, body: body})
	if !bytes.Contains(got.body, []byte(`"movedTo"`)) {
		return fmt.Errorf("the move did not finish: %v\n%s", got, got.body)
	}
	n.AddFlags("--store", target)
	return nil
}
