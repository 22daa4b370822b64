// Package store is the contract between duan and its databases. It asks for no
// join and no transaction across links, so that a sharded document store can
// keep it. Package storetest holds the suite that every store passes.
//
// A write that returns nil is durable, and every later read on any node sees
// it. A write that returns an error other than those named here may or may not
// have happened. An error that would come again at every try is marked with
// fault.Permanent. Names, ids and text are compared as bytes.
//
// A store holds three kinds of data:
//
//   - Links. Options that are only read with their link share one JSON column. The indexes are
//     creation time, owner, channel, tag, folded alias, idempotency key and digest. Other filters
//     are bounded scans. The index by time alone serves admins' lists and exports.
//   - Counts: the clicks in a quarter of an hour, merged into days after 36 days, and each link's
//     total. They are kept for each link, and for each owner and all owners, in each channel and in
//     all. Counts have a first and a last click as totals do, since MongoDB and copies derive totals
//     from counts. A count of format 1 has neither, and takes the start of its quarter when it is read.
//   - Records: small JSON documents under a kind and a name, changed by compare-and-swap. Logs are
//     records too, named so that they sort by time, which spares each engine further tables.
//
// A campaign's figures are sums for each owner and channel, which change in the transaction that
// stores its links or its counts. A link counts as clicked when its total first has a person's
// click. So a page reads a few rows, and a copy gets the figures by copying links and counts.
package store
