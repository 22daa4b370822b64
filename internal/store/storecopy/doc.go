// Package storecopy copies everything from one store to an empty one, through the
// store's contract alone, whether the source is stopped or in use.
//
// A copy reads both stores side by side, and writes what differs. So it keeps no place,
// and one that was cut short passes quickly over what it has done. It ends by reading
// both again, to verify that nothing differs.
//
// Versions are copied too, so a compare-and-swap can start on one store and end on the other.
//
// # Live moves
//
// On SQLite the node's store is a Movable. During a move each write notes its keys in memory, and
// the copy reads those again. Nothing is written to the source until the switch, so abandoning a
// move needs no clean-up. Verifying accepts only differences whose keys are noted, which also
// checks the noting. Old counts are not merged meanwhile.
//
// The switch holds a lock that all writes share. It catches up, writes the record "moved" to the
// source, which is the moment of the move, and swaps the store. Only then is the target marked
// whole. Writes go on meanwhile, so a source that has moved is never copied again: FinishMove only
// sets that mark. Whatever relies on seeing every write must ask Exclusive each time.
//
// There is no live move between shared stores. It would need every node to note its keys durably, a
// pause that all nodes confirm and that shuts out one which does not, and a way for each to get the
// target's password.
package storecopy
