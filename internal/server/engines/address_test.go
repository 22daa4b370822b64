package engines

import "testing"

func TestAStoresPlaceHasNoPartOfItsPassword(t *testing.T) {
	for _, address := range []string{
		"postgres://db/duan",
		"postgres://duan:se?cret@db/duan",
		"postgres://duan:se@cret@db/duan?sslmode=disable",
		"postgres://duan:se/cret@db/duan",
		"postgres://db/duan?password=se@cret",
	} {
		if got := PlaceOf(address); got != "postgres://db/duan" {
			t.Errorf("the place of %s is %s", address, got)
		}
	}
}
