// Package codes makes short codes, and maps every code to the key that it is
// stored under. A generator only advises: it makes clashes rare, and the
// store's unique key decides.
//
// # Ids
//
// The default generator counts, and scrambles the count with FF1 (NIST SP 800-38G) under a key
// derived from the store's secret. Scrambled codes would scatter inserts all over the index, so a
// link is stored under an id that undoes the scrambling (keys.go). The mapping is one-to-one and
// depends on no setting, so all codes share one unique key. Golden vectors pin it. Without the
// secret no link can be found, so a store that has links and no secret refuses to start.
//
// # Restores
//
// A restored store no longer has the lost links, so its unique key cannot protect their codes.
// Guard does, between the counter and the store. Each node writes a checkpoint, a serial number and
// the time, to the store and then to its data folder: at its start and stop, with its leases, and
// once a minute. A lease is checked before it is used. leap.go says how a restore is noticed, and
// how far the counter then skips.
//
// The time of the last restore is part of every key in Redis, which puts lost links and the old
// block of numbers out of reach.
package codes
