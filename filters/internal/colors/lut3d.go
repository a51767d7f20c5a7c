package colors

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/cube"
	"github.com/gofilter/gofilter/internal/kernel"
)

// LUT3D returns the filter "lut3d".
func LUT3D() filter.Definition {
	return define("lut3d", "Look colours up in a 3D table.", func() grade { return &lut3d{how: kernel.Tetrahedral} })
}

type lut3d struct {
	table kernel.LUT
	how   kernel.Interpolation
}

func (l *lut3d) Options() []filter.Option {
	file := filter.Path(new(string), "file", "The table. With none, colours stay as they are.").Changeable()
	file.Set = l.read
	var all bool
	return []filter.Option{
		file,
		filter.OneOf(&all, "clut", []filter.Choice[bool]{
			{Name: "all", Aliases: []string{"1"}}, {Name: "first", Value: true, Aliases: []string{"0"}},
		}, "Has no effect, as in FFmpeg.").Changeable(),
		filter.OneOf(&l.how, "interp", []filter.Choice[kernel.Interpolation]{
			{Name: "nearest", Value: kernel.NearestPoint, Aliases: []string{"0"}},
			{Name: "trilinear", Value: kernel.Trilinear, Aliases: []string{"1"}},
			{Name: "tetrahedral", Value: kernel.Tetrahedral, Aliases: []string{"2"}},
		}, "How colours between the table's points are found.").Changeable(),
	}
}

func (l *lut3d) read(path string) error {
	if !strings.EqualFold(filepath.Ext(path), ".cube") {
		return unsupported("it reads only .cube files")
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if l.table, err = cube.Read(file); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (*lut3d) Traits() filter.Traits { return traitsOf(tableWork) }

func (l *lut3d) stage(in filter.Stream) (*kernel.Stage, error) {
	if l.table.Points == 0 {
		return nil, nil
	}
	return new(l.table.Stage(tripOf(in), l.how)), nil
}
