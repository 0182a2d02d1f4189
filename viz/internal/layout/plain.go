package layout

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A Layout says where Graphviz put things, in points from the top left.
type Layout struct {
	Size    Point
	Centres map[string]Point   // by node name
	Splines map[string][]Point // by edge colour, the only mark of an edge that the plain format keeps
}

// A Point is a place or a size.
type Point struct{ X, Y float32 }

const pointsPerInch = 72

// parsePlain reads Graphviz's plain format, for names and colours without spaces.
func parsePlain(text string) (*Layout, error) {
	l := &Layout{Centres: map[string]Point{}, Splines: map[string][]Point{}}
	var bad error
	length := func(field string) float32 {
		inches, err := strconv.ParseFloat(field, 32)
		if err != nil {
			bad = fmt.Errorf("reading the layout: %w", err)
		}
		return float32(inches * pointsPerInch)
	}
	place := func(fields []string) Point { return Point{length(fields[0]), l.Size.Y - length(fields[1])} }
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", "")) {
		switch f := strings.Fields(line); {
		case len(f) == 4 && f[0] == "graph":
			l.Size = Point{length(f[2]), length(f[3])}
		case len(f) > 4 && f[0] == "node":
			l.Centres[f[1]] = place(f[2:])
		case len(f) > 6 && f[0] == "edge":
			var spline []Point
			for rest := f[4 : len(f)-2]; len(rest) >= 2; rest = rest[2:] {
				spline = append(spline, place(rest))
			}
			l.Splines[f[len(f)-1]] = spline
		case len(f) == 1 && f[0] == "stop":
			return l, bad
		}
	}
	return nil, errors.New("the layout is cut short")
}
