package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"

	"duan/internal/testlab/cluster"
)

// linksPerStage is more than a segment of codes, so that a return to the past loses a lease.
const linksPerStage = 30

// relic is a node on SQLite that is taken back to its past. It stands apart from the
// fleet, whose ledger allows no link to be lost.
type relic struct {
	*node
	findings *findings
	binary   string
	// given leads from each code that was ever given out to its destination.
	given map[string]string
}

func startRelic(ctx context.Context, lab *cluster.Lab, binary string, f *findings) (*relic, error) {
	process, err := lab.Node(ctx, binary, "--admin-key", adminKey, "--segment-size", "20", "--pool-size", "0", "--data", "data")
	return &relic{node: &node{Process: process}, findings: f, binary: binary, given: make(map[string]string)}, err
}

func (f *fleet) restoreBackup(ctx context.Context, _ fault) error {
	r := f.relic
	save := func() error {
		return r.run(ctx, r.binary, "backup", "--server", "http://"+r.Address, "--key", adminKey, "past")
	}
	putBack := func() error { return r.run(ctx, r.binary, "restore", "--data", "data", "past") }
	return r.goBack(ctx, save, putBack)
}

// putSnapshotBack copies the whole data folder of a node that runs, so nothing tells duan of it.
func (f *fleet) putSnapshotBack(ctx context.Context, _ fault) error {
	r := f.relic
	save := func() error { return errors.Join(r.Pause(), r.run(ctx, "cp", "-a", "data", "past"), r.Resume()) }
	putBack := func() error { return errors.Join(r.run(ctx, "rm", "-r", "data"), r.run(ctx, "mv", "past", "data")) }
	return r.goBack(ctx, save, putBack)
}

func (r *relic) run(ctx context.Context, argv ...string) error {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir = r.Dir
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%v: %w\n%s", argv, err, output)
	}
	return nil
}

// goBack makes links before a copy is saved, after that, and once it has been put back.
func (r *relic) goBack(ctx context.Context, save, putBack func() error) error {
	saved := r.makeLinks(ctx)
	if err := save(); err != nil {
		return err
	}
	lost := r.makeLinks(ctx)
	r.Kill()
	if err := errors.Join(putBack(), r.Start(ctx)); err != nil {
		return err
	}
	r.makeLinks(ctx)
	for _, code := range saved {
		got := exchange(ctx, oneUse, r.node, request{method: http.MethodHead, path: "/" + code})
		r.findings.expect(durable, got.location == r.given[code], func() string { return fmt.Sprint("the saved ", code, " got ", got) })
	}
	for _, code := range lost {
		got := exchange(ctx, oneUse, r.node, request{method: http.MethodHead, path: "/" + code})
		r.findings.expect(codeOnce, got.status == http.StatusNotFound, func() string { return fmt.Sprint("the lost ", code, " got ", got) })
	}
	return os.RemoveAll(filepath.Join(r.Dir, "past"))
}

func (r *relic) makeLinks(ctx context.Context) (codes []string) {
	for range linksPerStage {
		order := newLink{LongURL: fmt.Sprint("https://example.com/", len(r.given), "/", len(codes))}
		made, got := send[linkView](ctx, r.node, http.MethodPost, "/links", order)
		r.findings.expect(honestErrors, got.succeeded(), func() string { return fmt.Sprint("a create got ", got) })
		earlier, isGiven := r.given[made.Code]
		r.findings.expect(codeOnce, !isGiven, func() string {
			return fmt.Sprintf("%s went to both %s and %s", made.Code, earlier, order.LongURL)
		})
		r.given[made.Code] = order.LongURL
		codes = append(codes, made.Code)
	}
	return codes
}
