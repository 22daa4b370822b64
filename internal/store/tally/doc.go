// Package tally holds sums of visits and their stored form. Its promise is that merging and
// trimming never change a total, and that each click stays in every breakdown exactly once.
//
// A click carries its rule's name and not its place, since the rules can change before it is
// summed. Fallbacks are kept among the breakdowns so that they need no column, and a tally can
// therefore have shares and no clicks.
//
// The stored form of a set of visitors depends only on the set, and not on the order of merging,
// which a copy relies on to compare stores. A count with clicks and no hashes makes the visitors of
// every sum that includes it unknown.
package tally
