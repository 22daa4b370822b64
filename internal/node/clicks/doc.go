// Package clicks counts visits. A redirect appends its click to a buffer; once
// a second the buffer goes to a journal in the data folder; and in the
// background the journal is summed and added to the store. No click is counted
// twice, and a crash loses only what was still in the buffer.
//
// The buffer is journalled as it is. Summing it first would cost a map look-up for each click, and
// save little when clicks differ in link, source and browser.
//
// To ship clicks, the journal's open segment is sealed, summed, and sent as numbered shipments. The
// store remembers each sender's last number, so a replay changes nothing, provided that it gives
// the same shipments. Each start that ships clicks leaves two small records for good, so that even
// a data folder restored years later counts nothing twice.
//
// Clicks are shipped every second or two, and less often on a busy node, since a write costs the
// same however many clicks it carries. While the store is slow or unreachable, the open segment
// grows and more is merged into each write.
//
// A segment that can be older than a restore is checked against the links. A lost link's sums are
// emptied in place, so that all other counts stay in the same numbered shipments.
package clicks
