package codes

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"encoding/hex"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func digitValues(text string) []byte {
	digits := make([]byte, len(text))
	for i := range digits {
		digits[i] = byte(strings.IndexByte(Base62, text[i]))
	}
	return digits
}

func mustFF1(t *testing.T, key []byte, radix int, tweak []byte) *FF1 {
	t.Helper()
	f, err := NewFF1(key, radix, tweak)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestFF1MatchesNISTSamples(t *testing.T) {
	key, err := hex.DecodeString("2B7E151628AED2A6ABF7158809CF4F3CEF4359D8D580AA4F7F036D6F04FC6A94")
	if err != nil {
		t.Fatal(err)
	}
	for i, sample := range []struct {
		keyBytes, radix         int
		tweak, plain, encrypted string
	}{
		{16, 10, "", "0123456789", "2433477484"},
		{16, 10, "9876543210", "0123456789", "6124200773"},
		{16, 36, "7777pqrs777", "0123456789abcdefghi", "a9tv40mll9kdu509eum"},
		{24, 10, "", "0123456789", "2830668132"},
		{24, 10, "9876543210", "0123456789", "2496655549"},
		{24, 36, "7777pqrs777", "0123456789abcdefghi", "xbj3kv35jrawxv32ysr"},
		{32, 10, "", "0123456789", "6657667009"},
		{32, 10, "9876543210", "0123456789", "1001623463"},
		{32, 36, "7777pqrs777", "0123456789abcdefghi", "xs8a0azh2avyalyzuwd"},
	} {
		f := mustFF1(t, key[:sample.keyBytes], sample.radix, []byte(sample.tweak))
		digits := digitValues(sample.plain)
		if f.Encrypt(digits); !bytes.Equal(digits, digitValues(sample.encrypted)) {
			t.Errorf("sample %d: encrypted to %v, want %s", i+1, digits, sample.encrypted)
		}
		if f.Decrypt(digits); !bytes.Equal(digits, digitValues(sample.plain)) {
			t.Errorf("sample %d: decrypted to %v, want %s", i+1, digits, sample.plain)
		}
	}
}

// slowFF1 follows the standard step by step, with big integers and nothing
// precomputed. NIST's samples cover only two radixes and two lengths.
func slowFF1(block cipher.Block, radix int, tweak, digits []byte) []byte {
	base := big.NewInt(int64(radix))
	power := func(n int) *big.Int { return new(big.Int).Exp(base, big.NewInt(int64(n)), nil) }
	number := func(digits []byte) *big.Int {
		sum := new(big.Int)
		for _, digit := range digits {
			sum.Mul(sum, base).Add(sum, big.NewInt(int64(digit)))
		}
		return sum
	}
	n := len(digits)
	left, right := digits[:n/2], digits[n/2:]
	b := (new(big.Int).Sub(power(len(right)), big.NewInt(1)).BitLen() + 7) / 8
	d := 4*((b+3)/4) + 4
	p := binary.BigEndian.AppendUint32([]byte{1, 2, 1, 0, 0, byte(radix), 10, byte(n / 2)}, uint32(n))
	p = binary.BigEndian.AppendUint32(p, uint32(len(tweak)))
	for round := range byte(10) {
		message := slices.Concat(p, tweak)
		for (len(message)+1+b)%16 != 0 {
			message = append(message, 0)
		}
		message = slices.Concat(message, []byte{round}, number(right).FillBytes(make([]byte, b)))
		cipher.NewCBCEncrypter(block, make([]byte, 16)).CryptBlocks(message, message)
		c := new(big.Int).SetBytes(message[len(message)-16:][:d])
		c.Add(c, number(left)).Mod(c, power(len(left)))
		next := make([]byte, len(left))
		for i := range next {
			digit := new(big.Int).Div(c, power(len(next)-1-i))
			next[i] = byte(digit.Mod(digit, base).Int64())
		}
		left, right = right, next
	}
	return slices.Concat(left, right)
}

func TestFF1FollowsTheStandardAtEveryRadixAndLength(t *testing.T) {
	key := []byte("sixteen byte key")
	block, err := aes.NewCipher(key)
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for radix := 2; radix <= 255; radix++ {
		tweak := bytes.Repeat([]byte{byte(radix)}, radix%40)
		f := mustFF1(t, key, radix, tweak)
		for n := 2; n <= f.MaxLen(); n++ {
			plain := make([]byte, n)
			for i := range plain {
				plain[i] = byte(random.IntN(radix))
			}
			digits := slices.Clone(plain)
			f.Encrypt(digits)
			if want := slowFF1(block, radix, tweak, plain); !bytes.Equal(digits, want) {
				t.Fatalf("radix %d: %v encrypted to %v, want %v", radix, plain, digits, want)
			}
			if f.Decrypt(digits); !bytes.Equal(digits, plain) {
				t.Fatalf("radix %d: %v came back as %v", radix, plain, digits)
			}
		}
	}
}

func TestFF1TakesHalvesOfUpTo63Bits(t *testing.T) {
	for radix, want := range map[int]int{2: 124, 10: 36, 36: 24, 62: 20, 255: 14} {
		if got := mustFF1(t, make([]byte, 16), radix, nil).MaxLen(); got != want {
			t.Errorf("radix %d: MaxLen is %d, want %d", radix, got, want)
		}
	}
}

func TestFF1RefusesBadKeysAndRadixes(t *testing.T) {
	for _, c := range []struct{ keyBytes, radix int }{{15, 10}, {16, 1}, {16, 256}} {
		if _, err := NewFF1(make([]byte, c.keyBytes), c.radix, nil); err == nil {
			t.Errorf("accepted %+v", c)
		}
	}
}

func TestFF1PanicsOutsideItsDomain(t *testing.T) {
	f := mustFF1(t, make([]byte, 16), 10, nil)
	for _, digits := range [][]byte{{1}, {1, 10}, make([]byte, f.MaxLen()+1)} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("encrypted %v", digits)
				}
			}()
			f.Encrypt(digits)
		}()
	}
}
