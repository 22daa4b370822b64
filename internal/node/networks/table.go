package networks

import (
	"encoding/binary"
	"strings"
)

// The table has a section for IPv4 and then one for IPv6. A section is an index and then rows.
// Numbers are big-endian.
//
// The index has 3 bytes for each value of an address's first two bytes, and 3 more at the end:
// how many rows come before that value's.
//
// A row starts a range, which lasts until the next row. It holds the rest of the range's first
// address, and then 2 bytes: 2 bits for the Use, and 5 for each letter of the country, with A as 1.
const (
	// IPv6Bytes is how much of an IPv6 address is looked at: a /48.
	IPv6Bytes = 6

	prefixes   = 1 << 16
	indexWidth = 3
	indexSize  = (prefixes + 1) * indexWidth
	valueSize  = 2
)

type section struct {
	index, rows string
	// keySize is how many bytes of an address a row holds.
	keySize int
}

func splitTable(table string) (ipv4, ipv6 section) {
	ipv4, table = cutSection(table, 4)
	ipv6, _ = cutSection(table, IPv6Bytes)
	return ipv4, ipv6
}

func cutSection(table string, addressSize int) (s section, rest string) {
	s = section{index: table[:indexSize], keySize: addressSize - 2}
	end := indexSize + s.rowsBefore(prefixes)*(s.keySize+valueSize)
	s.rows = table[indexSize:end]
	return s, table[end:]
}

func (s section) rowsBefore(prefix int) int {
	return int(number(s.index[prefix*indexWidth:][:indexWidth]))
}

func number[Bytes string | []byte](bytes Bytes) (n uint32) {
	for i := range len(bytes) {
		n = n<<8 | uint32(bytes[i])
	}
	return n
}

func (s section) find(address []byte) Network {
	prefix, key := int(number(address[:2])), number(address[2:])
	rowSize := s.keySize + valueSize
	// This finds the first row that starts after the address. The table's first starts at zero.
	low, high := s.rowsBefore(prefix), s.rowsBefore(prefix+1)
	for low < high {
		middle := (low + high) / 2
		if number(s.rows[middle*rowSize:][:s.keySize]) <= key {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return decode(number(s.rows[low*rowSize-valueSize:][:valueSize]))
}

// pairs holds every two letters in the order of their numbers, so that a country needs no allocation.
var pairs = func() string {
	var all strings.Builder
	for n := range 1 << 10 {
		all.WriteByte('@' + byte(n>>5))
		all.WriteByte('@' + byte(n&31))
	}
	return all.String()
}()

func decode(value uint32) Network {
	network := Network{Use: Use(value >> 10)}
	if country := value & (1<<10 - 1); country != 0 {
		network.Country = pairs[2*country:][:2]
	}
	return network
}

func (n Network) encode() uint16 {
	value := uint16(n.Use) << 10
	if n.Country != "" {
		value |= uint16(n.Country[0]-'@')<<5 | uint16(n.Country[1]-'@')
	}
	return value
}

// Range is the addresses from Start up to the next Range's. Start is the first bytes of an address, as a number.
type Range struct {
	Start uint64
	Network
}

// AppendSection writes a section of the table. The ranges are in order, and the first starts at 0.
func AppendSection(table []byte, ranges []Range, addressSize int) []byte {
	keySize := addressSize - 2
	row := 0
	for prefix := range uint64(prefixes + 1) {
		for row < len(ranges) && ranges[row].Start>>(8*keySize) < prefix {
			row++
		}
		table = appendNumber(table, uint64(row), indexWidth)
	}
	for _, r := range ranges {
		table = appendNumber(table, r.Start, keySize)
		table = appendNumber(table, uint64(r.encode()), valueSize)
	}
	return table
}

// appendNumber writes the last size bytes of n.
func appendNumber(out []byte, n uint64, size int) []byte {
	return append(out, binary.BigEndian.AppendUint64(nil, n)[8-size:]...)
}
