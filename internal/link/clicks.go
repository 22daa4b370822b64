package link

import "time"

// Clicks is how much people have visited one link.
type Clicks struct {
	Found          bool      `json:"found" doc:"false if the text is not the short URL of a link that the key may read."`
	Deleted        bool      `json:"deleted,omitempty" doc:"The link has been deleted or erased."`
	Clicks         int64     `json:"clicks" doc:"Visits by people."`
	ImportedClicks int64     `json:"importedClicks,omitempty" doc:"A total brought from elsewhere."`
	FirstClickAt   time.Time `json:"firstClickAt,omitzero" required:"false"`
	LastClickAt    time.Time `json:"lastClickAt,omitzero" required:"false"`
	Sales
}
