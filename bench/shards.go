package main

import (
	"context"
	"log"
	"slices"
	"time"

	"duan/internal/testlab/cluster"
)

// shardsRate is low enough for every cluster to keep up, so that each gets the
// same requests at the same times.
const shardsRate = 300

// shards is the scenario that measures duan's own CPU over 1, 2 and 3 shards.
func shards(ctx context.Context, r rig) (found report, err error) {
	length := time.Duration(r.seconds) * time.Second
	for count := 1; count <= 3; count++ {
		log.Printf("  %d", count)
		var mongo *cluster.ShardedMongo
		start := func(lab *cluster.Lab) (_ cluster.Server, err error) {
			mongo, err = lab.ShardedMongo(ctx, slices.Repeat([]int{1}, count)...)
			return mongo, err
		}
		err := install(ctx, r, start, func(in installation) error {
			codes, err := in.seed(ctx, requestsIn(length, shardsRate))
			if err != nil {
				return err
			}
			create, err := costOf(ctx, in.duan, createStream(in.duan, shardsRate, len(codes)), length)
			if err != nil {
				return err
			}
			redirect, err := costOf(ctx, in.duan, firstVisitStream(in.duan, shardsRate, codes), length)
			if err != nil {
				return err
			}
			spread, err := mongo.Spread(ctx, in.store)
			found.note("%d: %v of duan's CPU a create, %v an uncached redirect; links on each shard: %v", count, create, redirect, spread)
			return err
		})
		if err != nil {
			return found, err
		}
	}
	found.checked = "Every answer was 201 or 302."
	return found, nil
}

// costOf returns the server's CPU time for each request of a stream.
func costOf(ctx context.Context, d *duan, s stream, length time.Duration) (time.Duration, error) {
	before, err := d.CPUTime()
	if err != nil {
		return 0, err
	}
	sent, err := s.run(ctx, length)
	if err != nil {
		return 0, err
	}
	after, err := d.CPUTime()
	return ((after - before) / time.Duration(sent.requests())).Round(time.Microsecond), err
}
