package views

import (
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/compare"
)

const (
	contextRows = 3
	// Folding fewer rows than this saves no room.
	shortestFold = 3
)

// A run is a stretch of a diff's rows that are all changed, all context or all folded away.
type run struct {
	rows   []compare.Row
	change int // which change starts here, from 1; 0 for none
	folded bool
}

func runsOf(rows []compare.Row) (runs []run) {
	changes := 0
	for start := 0; start < len(rows); {
		same := rows[start].State == compare.Same
		length := slices.IndexFunc(rows[start:], func(r compare.Row) bool { return (r.State == compare.Same) != same })
		if length < 0 {
			length = len(rows) - start
		}
		stretch := rows[start : start+length]
		head, tail := min(start, 1)*contextRows, min(len(rows)-start-length, 1)*contextRows
		switch {
		case !same:
			changes++
			runs = append(runs, run{rows: stretch, change: changes})
		case length-head-tail < shortestFold:
			runs = append(runs, run{rows: stretch})
		default:
			runs = append(runs, run{rows: stretch[:head]}, run{rows: stretch[head : length-tail], folded: true}, run{rows: stretch[length-tail:]})
		}
		start += length
	}
	return runs
}

// A batch gathers runs until they show about a chunk of lines. Once it is
// full, the browser lays it out only when it is in sight.
type batch struct {
	runs  []run
	lines int
}

func (b batch) full() bool { return b.lines >= chunkLines }

func batchesOf(runs []run) (batches []batch) {
	var open batch
	add := func(r run, lines int) {
		open.runs, open.lines = append(open.runs, r), open.lines+lines
		if open.full() {
			batches, open = append(batches, open), batch{}
		}
	}
	for _, r := range runs {
		if r.folded {
			add(r, 1)
			continue
		}
		for rows := range slices.Chunk(r.rows, chunkLines) {
			add(run{rows: rows, change: r.change}, len(rows))
			r.change = 0 // A change is numbered only where it starts.
		}
	}
	return append(batches, open)
}

// A piece is part of a line, marked if it is a changed operand.
type piece struct {
	text   string
	marked bool
}

func piecesOf(line compare.Line) (pieces []piece) {
	done := 0
	for _, mark := range line.Marks {
		pieces = append(pieces, piece{line.Text[done:mark[0]], false}, piece{line.Text[mark[0]:mark[1]], true})
		done = mark[1]
	}
	return append(pieces, piece{line.Text[done:], false})
}
