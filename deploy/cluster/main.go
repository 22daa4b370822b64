// Cluster brings up duan as it runs at scale, on this machine and from installed
// programs: HAProxy, two nodes, Valkey and a sharded MongoDB.
//
//	go run ./deploy/cluster [flags] [-- flags for duan serve]
//
// It is for trying things out. Its data is removed when it stops.
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"duan/internal/testlab/launch"

	"duan/deploy"
	"duan/internal/testlab/cluster"
)

func main() {
	log.SetFlags(0)
	listen := flag.String("listen", "127.0.0.1:8080", "the balancer's address")
	engine := flag.String("store", string(cluster.MongoDB), fmt.Sprint("the engine, one of ", cluster.Engines))
	flag.Parse()
	if err := run(*listen, cluster.Engine(*engine), flag.Args()); err != nil {
		log.Fatal("cluster: ", err)
	}
}

func run(listen string, engine cluster.Engine, serveFlags []string) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	lab, err := cluster.New()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lab.Close()) }()

	log.Printf("Starting Valkey and %s...", engine)
	balancer, err := lab.NewBalancer(deploy.HAProxy, listen)
	if err != nil {
		return err
	}
	valkey, err := lab.Valkey(ctx)
	if err != nil {
		return err
	}
	server, err := lab.Start(ctx, engine)
	if err != nil {
		return err
	}
	store, err := server.NewStore(ctx)
	if err != nil {
		return err
	}

	log.Print("Building duan, and starting two nodes...")
	binary, key, origin := filepath.Join(lab.Dir, "duan"), rand.Text(), "http://"+balancer.Address
	if err := launch.BuildDuan(ctx, binary); err != nil {
		return err
	}
	flags := append([]string{
		"--store", store, "--redis", valkey.URL(), "--base-url", origin, "--admin-key", key,
		"--trusted-proxies", "127.0.0.1", "--stop-delay", "2s",
	}, serveFlags...)
	var nodes [2]*cluster.Process
	for i := range nodes {
		if nodes[i], err = lab.Node(ctx, binary, flags...); err != nil {
			return err
		}
	}
	if err := balancer.Serve(ctx, nodes[0], nodes[1]); err != nil {
		return err
	}

	fmt.Printf("\nBalancer  %s\n", origin)
	for i, node := range nodes {
		fmt.Printf("Node %d    http://%s (process %d)\n", i+1, node.Address, node.PID())
	}
	fmt.Printf("Redis     %s (process %d)\nStore     %s\nLogs      %s\n", valkey.URL(), valkey.PID(), store, lab.Dir)
	fmt.Printf(`
Try this in another terminal:

    export DUAN_SERVER=%s DUAN_KEY=%s
    %s shorten https://example.com/a/long/path

Kill a node or Redis, and the link still works. Ctrl-C stops everything and removes its data.
`, origin, key, binary)
	<-ctx.Done()
	return nil
}
