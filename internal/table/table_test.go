package table

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestIndexAgreesWithAMap(t *testing.T) {
	random, present := rand.New(rand.NewPCG(1, 2)), map[uint32]bool{}
	hash := func(row uint32) uint32 { return -(row % 97) } // many collisions, around the table's end
	var index Index
	for range 20000 {
		row := 1 + random.Uint32N(500)
		if found := index.Find(hash(row), func(r uint32) bool { return r == row }) == row; found != present[row] {
			t.Fatalf("row %d: found is %v", row, found)
		}
		if present[row] = !present[row]; present[row] {
			index.Add(hash(row), row)
		} else {
			index.Remove(hash(row), row)
		}
	}
}

func TestStringsKeepTheirTextAndReuseSpace(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var (
		store Strings
		refs  [50]Ref
		texts [50][]byte
	)
	for n := range 50000 {
		i := random.IntN(len(refs))
		if !bytes.Equal(store.Get(refs[i]), texts[i]) {
			t.Fatalf("string %d changed", i)
		}
		store.Free(refs[i])
		texts[i] = bytes.Repeat([]byte{byte(n)}, random.IntN(MaxString+1))
		refs[i] = store.Add(texts[i])
	}
	if len(store.pages) > 20 {
		t.Errorf("%d pages for %d strings", len(store.pages), len(refs))
	}
}

func TestPoolClearsAndReusesRows(t *testing.T) {
	var pool Pool[int]
	first, row := pool.New()
	*row = 7
	pool.Free(first)
	if again, row := pool.New(); again != first || *row != 0 || pool.Live() != 1 {
		t.Errorf("row %d holds %d, with %d live", again, *row, pool.Live())
	}
}

func TestLargeTablesKeepTheirRows(t *testing.T) {
	const rows = 1 << 20 // enough for huge pages, and for an index's old memory to be given back
	var pool Pool[[3]uint32]
	var index Index
	hash := func(row uint32) uint32 { return row * 0x9e3779b1 }
	for range rows {
		row, r := pool.New()
		if *r != [3]uint32{} {
			t.Fatalf("new row %d holds %v", row, *r)
		}
		r[2] = row
		index.Add(hash(row), row)
	}
	for want := uint32(1); want <= rows; want++ {
		index.Prefetch(hash(want))
		if got := index.Find(hash(want), func(row uint32) bool { return pool.At(row)[2] == want }); got != want {
			t.Fatalf("found row %d for %d", got, want)
		}
	}
}

func TestBitsAgreeWithAMap(t *testing.T) {
	random, present := rand.New(rand.NewPCG(1, 2)), map[uint32]bool{}
	var bits Bits
	if bits.Has(1<<30) || len(slices.Collect(bits.All)) > 0 {
		t.Error("the zero value is not empty")
	}
	for range 5000 {
		n := random.Uint32N(200) + random.Uint32N(2)<<20
		had, add := present[n], random.IntN(2) == 0
		if bits.Has(n) != had || add && bits.Add(n) == had || !add && bits.Remove(n) != had {
			t.Fatalf("wrong answer for %d; present: %v, adding: %v", n, had, add)
		}
		present[n] = add
	}
	maps.DeleteFunc(present, func(_ uint32, in bool) bool { return !in })
	want := slices.Sorted(maps.Keys(present))
	if got := slices.Collect(bits.All); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	for first := range bits.All {
		if first != want[0] {
			t.Errorf("the first is %d, want %d", first, want[0])
		}
		break
	}
}
