// Package visitor tells who is visiting: a bot or a person, from which source and
// place, and with which device, browser and system.
//
// To count visitors, the address and a digest of the user agent are hashed under the day's key. The
// click carries that hash into the journal, so a replay needs no key, and a key can be erased when
// its day ends. The keys of today and tomorrow are one record, which each node renews once a
// minute. On SQL it has a table of its own, so that it stays in one page of SQLite's, which a
// backup overwrites.
package visitor
