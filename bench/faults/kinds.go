package main

import "context"

// part is what a fault takes hold of. Two faults never hold the same one at once.
type part int

const (
	nodeProcess part = iota
	nodeDisk
	nodeClock
	nodeNetwork
	nodeRedisNetwork
	storeServers
	redisServer
	webhookReceiver
	relicNode
)

func (p part) isOfNode() bool { return p <= nodeRedisNetwork }

// kind is a way to fail.
type kind struct {
	name      string
	part      part
	weight    int
	appliesTo func(engine) bool
	// cause returns once the fault has been mended. It may return errNoEffect.
	cause func(*fleet, context.Context, fault) error
}

func always(engine) bool { return true }

var (
	killNode = &kind{"kill-node", nodeProcess, 4, always, (*fleet).killNode}
	// moveLive is in no deck, as it can happen only once.
	moveLive = &kind{"move-live", nodeProcess, 0, engine.isEmbedded, (*fleet).moveLive}
)

var kinds = []*kind{
	killNode,
	{"stop-node", nodeProcess, 1, always, (*fleet).stopNode},
	{"pause-node", nodeProcess, 2, always, (*fleet).pauseNode},
	{"fill-disk", nodeDisk, 3, always, (*fleet).fillDisk},
	{"crowd-disk", nodeDisk, 2, always, (*fleet).crowdDisk},
	{"clock-ahead", nodeClock, 1, always, (*fleet).clockAhead},
	{"clock-behind", nodeClock, 1, always, (*fleet).clockBehind},
	{"cut-store", nodeNetwork, 2, engine.isShared, (*fleet).cutStore},
	{"slow-store", nodeNetwork, 2, engine.isShared, (*fleet).slowStore},
	{"lose-answers", nodeNetwork, 2, engine.isShared, (*fleet).loseAnswers},
	{"lose-commits", nodeNetwork, 2, engine.isShared, (*fleet).loseCommits},
	{"kill-store", storeServers, 1, engine.isShared, (*fleet).killStore},
	{"fail-over", storeServers, 1, engine.hasStandby, (*fleet).failOver},
	{"flush-redis", redisServer, 1, engine.isShared, (*fleet).flushRedis},
	{"rewind-redis", redisServer, 1, engine.isShared, (*fleet).rewindRedis},
	{"cut-redis", nodeRedisNetwork, 1, engine.isShared, (*fleet).cutRedis},
	{"bad-receiver", webhookReceiver, 1, always, (*fleet).spoilReceiver},
	{"restore-backup", relicNode, 1, engine.isEmbedded, (*fleet).restoreBackup},
	{"put-snapshot-back", relicNode, 1, engine.isEmbedded, (*fleet).putSnapshotBack},
	moveLive,
}
