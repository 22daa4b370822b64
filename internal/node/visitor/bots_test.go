package visitor

import (
	"encoding/json"
	"os"
	"testing"

	"duan/internal/testlab/testenv"
)

func TestBotsAreToldFromBrowsersInRealUserAgents(t *testing.T) {
	file, err := os.Open(testenv.Shared(t, "data/user-agents.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	var bots, caught, browsers, accused int
	for lines := json.NewDecoder(file); lines.More(); {
		var sample struct {
			Agent string
			Bot   bool
		}
		if err := lines.Decode(&sample); err != nil {
			t.Fatal(err)
		}
		switch verdict := readAgent(sample.Agent).bot; {
		case sample.Bot && verdict:
			bots, caught = bots+1, caught+1
		case sample.Bot:
			bots++
		case verdict:
			browsers, accused = browsers+1, accused+1
			t.Logf("called a bot: %s", sample.Agent)
		default:
			browsers++
		}
	}
	t.Logf("caught %d of %d bots; called %d of %d browsers bots", caught, bots, accused, browsers)
	if bots == 0 || caught*100 < bots*95 || accused*100 > browsers {
		t.Error("want at least 95% of bots caught, and at most 1% of browsers called bots")
	}
}
