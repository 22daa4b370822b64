package codes

import (
	"encoding/binary"
	"testing"
)

// BenchmarkNext makes codes one at a time, with leases from a real SQLite file.
func BenchmarkNext(b *testing.B) {
	run := func(name string, kind Kind, change func(*Options)) {
		b.Run(name, func(b *testing.B) {
			o := defaults(kind)
			change(&o)
			n, want := start(b, o, openStore(b)), Want{Request: make([]byte, 16)}
			for i := uint64(0); b.Loop(); i++ {
				binary.BigEndian.PutUint64(want.Request, i)
				if _, err := n.Next(b.Context(), want); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "codes/s")
		})
	}
	for _, kind := range []Kind{KindCounter, KindSnowflake, KindRandom, KindUUID} {
		run(string(kind), kind, func(*Options) {})
	}
	run("counter-plain", KindCounter, func(o *Options) { o.CodeOrder = Plain })
	run("counter-unleased", KindCounter, func(o *Options) { o.SegmentSize, o.PoolSize = 1, 0 })
	for _, name := range []Hash{"murmur3", "murmur3-32", "crc32", "md5", "sha1", "sha256"} {
		run("hash-"+string(name), KindHash, func(o *Options) { o.Hash = name })
	}
}

func BenchmarkUnguessable(b *testing.B) {
	for b.Loop() {
		Unguessable()
	}
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "codes/s")
}
