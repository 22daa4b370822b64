package importer

import (
	"encoding/json"

	"duan/internal/files/layout"
	"duan/internal/lib/fault"
	"duan/internal/link"
)

// callerFields reads a link's campaign, id and metadata. One that does not fit is
// left out with a note, since another product may mean something else by the name.
func (e *sourceLink) callerFields(r *link.Record) (notes []fault.Note) {
	leftOut := func(err error) {
		if err != nil {
			notes = append(notes, noteFieldLeftOut.New(fault.Explain(err)))
		}
	}
	var err error
	r.Campaign, err = link.CleanText("campaign", e.text(fieldCampaign), link.MaxLabel)
	leftOut(err)
	r.ExternalID, err = link.CleanExternalID(e.text(layout.ExternalID))
	leftOut(err)
	r.Metadata, err = readMetadata(e.text(fieldMetadata))
	leftOut(err)
	return notes
}

func readMetadata(text string) (link.Metadata, error) {
	if text == "" {
		return nil, nil
	}
	var metadata link.Metadata
	if json.Unmarshal([]byte(text), &metadata) != nil {
		return nil, errCellNotMetadata.New(text)
	}
	return metadata.Clean()
}
