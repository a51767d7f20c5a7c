package kernel

import "math"

// Transfer is a transfer function, as a display applies it.
type Transfer int

// The transfer functions.
const (
	BT1886 Transfer = iota
	SRGB
	PQ
	HLG
)

// Gamma returns the transfer function that is a power law.
func Gamma(exponent float64) Transfer { return Transfer(math.Round(exponent * gammaUnit)) }

// gammaUnit puts the power laws well above the other transfer functions.
const gammaUnit = 1000

// Levels of light, in nits.
const (
	// SDRWhite is where BT.2408 puts the white of SDR among HDR.
	SDRWhite = 203
	// NominalPeak is that of the display for which HLG is rendered, and of HDR that states none.
	NominalPeak = 1000
	PQPeak      = 10000
)

// The constants of BT.2100.
const (
	pqM1, pqM2       = 2610.0 / 16384, 2523.0 / 4096 * 128
	pqC1, pqC2, pqC3 = 3424.0 / 4096, 2413.0 / 4096 * 32, 2392.0 / 4096 * 32
	hlgA, hlgB, hlgC = 0.17883277, 0.28466892, 0.55991073
	hlgGamma         = 1.2 // at NominalPeak
)

func (t Transfer) gamma() float64 {
	if t == BT1886 {
		return 2.4
	}
	return float64(t) / gammaUnit
}

// nits gives the light of a full signal.
func (t Transfer) nits() float64 {
	switch t {
	case PQ:
		return PQPeak
	case HLG:
		return NominalPeak
	default:
		return SDRWhite
	}
}

// light takes a signal from 0 to 1, and gives light from 0 to 1. That of HLG is the scene's.
func (t Transfer) light(signal float64) float64 {
	switch {
	case t == PQ:
		power := math.Pow(signal, 1/pqM2)
		return math.Pow(max(power-pqC1, 0)/(pqC2-float64(pqC3*power)), 1/pqM1)
	case t == HLG && signal <= 0.5:
		return signal * signal / 3
	case t == HLG:
		return (math.Exp((signal-hlgC)/hlgA) + hlgB) / 12
	case t == SRGB && signal <= 0.04045:
		return signal / 12.92
	case t == SRGB:
		return math.Pow((signal+0.055)/1.055, 2.4)
	default:
		return math.Pow(signal, t.gamma())
	}
}

// signal is the inverse of light.
func (t Transfer) signal(light float64) float64 {
	switch {
	case t == PQ:
		power := math.Pow(light, pqM1)
		return math.Pow((pqC1+float64(pqC2*power))/(1+float64(pqC3*power)), pqM2)
	case t == HLG && light <= 1.0/12:
		return math.Sqrt(3 * light)
	case t == HLG:
		return float64(hlgA*math.Log(float64(12*light)-hlgB)) + hlgC
	case t == SRGB && light <= 0.0031308:
		return 12.92 * light
	case t == SRGB:
		return float64(1.055*math.Pow(light, 1/2.4)) - 0.055
	default:
		return math.Pow(light, 1/t.gamma())
	}
}

// toneMap is the EETF of BT.2390 between two displays whose black is 0. All are in nits.
func toneMap(nits, fromPeak, toPeak float64) float64 {
	if nits >= fromPeak || fromPeak <= toPeak {
		return min(nits, toPeak)
	}
	whole := PQ.signal(fromPeak / PQPeak)
	level, top := PQ.signal(nits/PQPeak)/whole, PQ.signal(toPeak/PQPeak)/whole
	knee := float64(1.5*top) - 0.5
	if level <= knee {
		return nits
	}
	// With this knee, the report's Hermite spline comes down to a cubic that flattens out at the top.
	rest := (1 - level) / (1 - knee)
	return PQPeak * PQ.light(whole*(top-float64((top-knee)*rest*rest*rest)))
}
