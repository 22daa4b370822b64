package store

// Revision is a change to one link, for Links.UpdateMany.
type Revision struct {
	// Old is the row as it was read. New is a copy of it, with another LongURL,
	// Options or Digest.
	Old, New *Row
}
