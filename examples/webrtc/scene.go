package main

import (
	"fmt"
	"image"
	"image/color"
	"slices"
	"unicode/utf8"

	"github.com/gofilter/gofilter/compose"
)

type layout string

const (
	grid             layout = "grid"
	pictureInPicture layout = "pip"
	solo             layout = "solo"
)

var layouts = []layout{grid, pictureInPicture, solo}

var (
	night  = compose.Color{R: 14, G: 17, B: 27, A: 255}
	smoke  = compose.Color{R: 14, G: 17, B: 27, A: 200}
	dusk   = compose.Color{R: 24, G: 27, B: 56, A: 255}
	slate  = compose.Color{R: 132, G: 140, B: 196, A: 255}
	paper  = compose.Color{R: 250, G: 250, B: 253, A: 255}
	accent = compose.Color{R: 255, G: 176, B: 58, A: 255}
)

// noPicture stands in for a source that has stalled, or has sent nothing yet.
var noPicture = compose.Text{String: "No picture", Color: color.Gray{Y: 150}, Background: night}

// scene lays out the stage. Its measures are in units of a 36th of the height, so that it looks the same at any size.
func (s stage) scene(bounds image.Rectangle) compose.Scene {
	unit := max(bounds.Dy()/36&^1, 2)
	free := bounds
	if s.Caption != "" {
		free.Max.Y -= 5 * unit
	}
	shown := s.shown()
	places := make([]compose.Layer, len(shown))
	var layers []compose.Layer
	switch {
	case len(shown) == 0:
	case s.Layout == grid && len(shown) > 1:
		places = tiles(free.Inset(2*unit), bounds.Size(), unit, places)
	default:
		places = compose.PictureInPicture(bounds, places...)
		for i := 1; i < len(places); i++ {
			places[i].Rect = places[i].Rect.Add(free.Max.Sub(bounds.Max))
		}
	}
	for i, each := range shown {
		layers = append(layers, s.layersOf(each, places[i].Rect)...)
		if places[i].Rect != bounds {
			layers = append(layers, nameTag(each, places[i].Rect, unit))
		}
	}
	if s.Caption != "" {
		layers = append(layers, lowerThird(s.Caption, bounds, unit)...)
	}
	return compose.Scene{Background: dusk, Layers: layers}
}

// shown lists the sources that the layout has room for, with the one that fills the picture first.
func (s stage) shown() []source {
	if s.Layout == grid || len(s.sources) == 0 {
		return s.sources
	}
	i := max(s.index(s.Featured), 0)
	if s.Layout == solo {
		return s.sources[i : i+1]
	}
	return slices.Concat(s.sources[i:i+1], s.sources[:i], s.sources[i+1:])
}

// tiles is compose.Grid with its cells cut to one shape, and drawn together in the middle of the area.
func tiles(area image.Rectangle, shape image.Point, gap int, places []compose.Layer) []compose.Layer {
	places = compose.Grid(area, gap, places...)
	cell, middle := places[0].Rect.Size(), area.Min.Add(area.Max).Div(2)
	size := image.Pt(min(cell.X, cell.Y*shape.X/shape.Y), min(cell.Y, cell.X*shape.Y/shape.X))
	for i, place := range places {
		away := place.Rect.Min.Add(place.Rect.Max).Div(2).Sub(middle)
		away = image.Pt(away.X*(size.X+gap)/(cell.X+gap), away.Y*(size.Y+gap)/(cell.Y+gap))
		places[i].Rect = image.Rectangle{Max: size}.Add(middle.Add(away).Sub(size.Div(2))).Intersect(area)
	}
	return places
}

// layersOf names its layers, so that a Move takes each to the source's next place.
func (s stage) layersOf(each source, place image.Rectangle) []compose.Layer {
	border := compose.Layer{Name: fmt.Sprint("border ", each.ID), Content: slate, Rect: place.Inset(-2)}
	behind := compose.Layer{Name: fmt.Sprint("behind ", each.ID), Content: night, Rect: place, Fit: compose.Cover}
	picture := compose.Layer{Name: fmt.Sprint("picture ", each.ID), Content: each.input, Rect: place}
	if each.Keyed {
		behind.Content, picture.Filter = s.background, keyFilter(each.Key)
	}
	return []compose.Layer{border, behind, picture}
}

func nameTag(each source, place image.Rectangle, unit int) compose.Layer {
	corner := image.Pt(place.Min.X+unit/2, place.Max.Y-unit/2)
	width := max(min(textWidth(each.Name, unit), place.Dx()-unit), 2)
	return compose.Layer{
		Name:    fmt.Sprint("name ", each.ID),
		Content: compose.Text{String: each.Name, Size: unit, Background: smoke},
		Rect:    image.Rect(corner.X, corner.Y-unit*8/5, corner.X+width, corner.Y),
	}
}

func lowerThird(caption string, bounds image.Rectangle, unit int) []compose.Layer {
	font := unit * 8 / 5
	bar := image.Rect(2*unit, bounds.Max.Y-5*unit, 2*unit+max(unit/2, 2), bounds.Max.Y-2*unit)
	width := max(min(textWidth(caption, font), bounds.Dx()-2*unit-bar.Max.X), 2)
	return []compose.Layer{
		{Content: accent, Rect: bar},
		{Content: compose.Text{String: caption, Size: font, Color: night, Background: paper}, Rect: image.Rect(bar.Max.X, bar.Min.Y, bar.Max.X+width, bar.Max.Y)},
	}
}

// textWidth is a guess. compose.Text makes the letters smaller where it is too little.
func textWidth(text string, font int) int { return utf8.RuneCountInString(text)*font*11/20 + font*3/2 }
