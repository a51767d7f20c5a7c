// Package cube reads 3D lookup tables in the .cube format of Adobe and of DaVinci Resolve.
package cube

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gofilter/gofilter/internal/kernel"
)

// The largest table takes about half of maxBytes.
const maxPoints, maxBytes = 256, 1 << 30

// padding is what some programs end a file with.
const padding = "\x00\x1a"

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Read returns the table in a file. An error names the line.
func Read(file io.Reader) (kernel.LUT, error) {
	lut := kernel.LUT{High: [3]float64{1, 1, 1}}
	data, err := io.ReadAll(transform.NewReader(io.LimitReader(file, maxBytes), unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return lut, err
	}
	number := 0
	for line := range strings.Lines(lineEnds.Replace(strings.TrimRight(string(data), padding))) {
		number++
		text, _, _ := strings.Cut(line, "#")
		if words := strings.Fields(text); len(words) > 0 {
			if err := readLine(&lut, words); err != nil {
				return lut, fmt.Errorf("line %d: %w", number, err)
			}
		}
	}
	switch count := lut.Points * lut.Points * lut.Points; {
	case count == 0:
		return lut, errors.New("it has no line with LUT_3D_SIZE")
	case len(lut.Values) < 3*count:
		return lut, fmt.Errorf("it ends after %d of the %d colours of LUT_3D_SIZE %d", len(lut.Values)/3, count, lut.Points)
	}
	for c, low := range lut.Low {
		const narrowest = 1e-6
		if lut.High[c]-low < narrowest {
			return lut, fmt.Errorf("its inputs run from %g to %g", low, lut.High[c])
		}
	}
	return lut, nil
}

func readLine(lut *kernel.LUT, words []string) error {
	switch keyword := strings.ToUpper(words[0]); keyword {
	case "LUT_3D_SIZE":
		points, err := strconv.Atoi(strings.Join(words[1:], " "))
		if err != nil || points < 2 || points > maxPoints || lut.Points != 0 {
			return fmt.Errorf("there must be one LUT_3D_SIZE, from 2 to %d", maxPoints)
		}
		lut.Points = points
	case "LUT_1D_SIZE":
		return errors.New("lut3d cannot apply a table of one dimension; if the file has no other, use lut1d")
	case "DOMAIN_MIN":
		return readNumbers(lut.Low[:], words[1:])
	case "DOMAIN_MAX":
		return readNumbers(lut.High[:], words[1:])
	case "LUT_3D_INPUT_RANGE":
		var ends [2]float64
		err := readNumbers(ends[:], words[1:])
		lut.Low, lut.High = [3]float64{ends[0], ends[0], ends[0]}, [3]float64{ends[1], ends[1], ends[1]}
		return err
	default:
		// Programs add keywords and remarks of their own before the colours.
		if _, err := strconv.ParseFloat(keyword, 64); err == nil || lut.Values != nil || strings.ContainsAny(keyword[:1], "0123456789+-.") {
			return readColor(lut, words)
		}
	}
	return nil
}

func readColor(lut *kernel.LUT, words []string) error {
	if lut.Points == 0 {
		return errors.New("a colour comes before LUT_3D_SIZE")
	}
	if len(lut.Values) == 3*lut.Points*lut.Points*lut.Points {
		return fmt.Errorf("there is more than the colours of LUT_3D_SIZE %d", lut.Points)
	}
	var color [3]float64
	err := readNumbers(color[:], words)
	lut.Values = append(lut.Values, float32(color[0]), float32(color[1]), float32(color[2]))
	return err
}

func readNumbers(numbers []float64, words []string) error {
	if len(words) != len(numbers) {
		return fmt.Errorf("%.60q is not %d numbers with spaces between them", strings.Join(words, " "), len(numbers))
	}
	for i, word := range words {
		const largest = 1e9
		number, err := strconv.ParseFloat(word, 64)
		if err != nil || !(math.Abs(number) <= largest) {
			return fmt.Errorf("%.30q is not a number such as 0.25", word)
		}
		numbers[i] = number
	}
	return nil
}
