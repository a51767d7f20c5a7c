package timeline

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/av"
)

func TestRescalingRoundsHalvesAwayFromZero(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	term := func() int { return 1 + int(random.Int32()>>(1+random.IntN(31))) }
	for range 20_000 {
		ticks, from, to := int64(random.Uint64())>>(1+random.IntN(63)), av.Rational{Num: term(), Den: term()}, av.Rational{Num: term(), Den: term()}
		exact := big.NewRat(int64(from.Num*to.Den), int64(from.Den*to.Num))
		want, _ := new(big.Int).SetString(exact.Mul(exact, big.NewRat(ticks, 1)).FloatString(0), 10)
		if want.IsInt64() {
			require.Equal(t, want.Int64(), av.Rescale(ticks, from, to), "%d from %v to %v", ticks, from, to)
		}
	}
}
