package clicks

// scannedCells is how many cells are quicker to scan than to index.
const scannedCells = 16

type cell struct {
	value  valueID
	clicks uint32
}

// cells counts one link's clicks by value. Most links have one or two.
type cells struct {
	list []cell
	// places is nil while the list is short.
	places map[valueID]int
}

// increment counts a click, and reports false if there is no cell for its value.
func (c *cells) increment(value valueID) bool {
	if c.places != nil {
		place, found := c.places[value]
		if found {
			c.list[place].clicks++
		}
		return found
	}
	for i := range c.list {
		if c.list[i].value == value {
			c.list[i].clicks++
			return true
		}
	}
	return false
}

// add counts the first click with a value.
func (c *cells) add(value valueID) {
	c.list = append(c.list, cell{value: value, clicks: 1})
	if len(c.list) <= scannedCells {
		return
	}
	if c.places == nil {
		c.places = make(map[valueID]int)
	}
	for place := len(c.places); place < len(c.list); place++ {
		c.places[c.list[place].value] = place
	}
}
