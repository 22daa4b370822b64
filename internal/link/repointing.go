package link

import (
	"hash/crc32"
	"slices"
)

// Repointing says who gave a link one of its destinations, if not its maker. A ban
// on that user stops the link for as long as it has the destination.
type Repointing struct {
	User Owner `json:"user"`
	// Destination is a checksum.
	Destination uint32 `json:"to"`
}

// NoteRepointing brings Repointed up to date after a user has changed the link from old.
func (l *Link) NoteRepointing(old *Link, user Owner) {
	before := slices.Collect(old.Destinations())
	var notes []Repointing
	for destination := range l.Destinations() {
		note := Repointing{User: user, Destination: crc32.ChecksumIEEE([]byte(destination))}
		if slices.Contains(before, destination) {
			note.User = old.repointedBy(note.Destination)
		}
		if destination != "" && note.User != 0 && note.User != l.MadeBy() && !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	l.Repointed = notes
}

func (l *Link) repointedBy(destination uint32) Owner {
	for _, note := range l.Repointed {
		if note.Destination == destination {
			return note.User
		}
	}
	return 0
}

// Authors returns the link's maker, and then each other user who gave it one of its destinations.
func (l *Link) Authors() []Owner {
	authors := []Owner{l.MadeBy()}
	for _, note := range l.Repointed {
		if !slices.Contains(authors, note.User) {
			authors = append(authors, note.User)
		}
	}
	return authors
}
