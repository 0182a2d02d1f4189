package viz

import (
	"fmt"
	"strconv"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/schedule"
)

const maxOperandsLine = 34

var scheduleEdges = map[capture.EdgeKind]edgeKind{
	capture.DataEdge: dataEdge, capture.AntiEdge: antiEdge, capture.OutputEdge: outputEdge,
	capture.OrderEdge: orderEdge, capture.ClusterEdge: clusterEdge, capture.WeakEdge: weakEdge,
}

// UnitID is the id of a unit's box, which is how a page names its instruction.
func UnitID(u *schedule.Unit) string { return "m" + strconv.Itoa(u.Instruction) }

// Schedule pictures a region with one path stressed, which may be nil. Units that are picked later
// than the given pick, from 1, are faint; with 0, none is.
func Schedule(region *schedule.Graph, stressed *schedule.Path, pick int) *Graph {
	g := &Graph{title: fmt.Sprintf("Scheduling graph of %d units", len(region.Units)), isSchedule: true}
	onPath, pathEdges := map[int]bool{}, map[capture.Edge]bool{}
	if stressed != nil {
		for _, u := range stressed.Units {
			onPath[u.ID] = true
		}
		for _, e := range stressed.Edges {
			pathEdges[e] = true
		}
	}
	units, boxes := region.InOrder(), map[int]*box{}
	for _, u := range units {
		f := &face{class: classes("machine", classIf(onPath[u.ID], "stressed"), classIf(pick > 0 && u.Pick > pick, "unpicked"))}
		f.lines = []line{{clip(u.Opcode(), maxOperandsLine), heading}}
		if operands := u.Operands(); operands != "" {
			f.lines = append(f.lines, line{clip(operands, maxOperandsLine), note})
		}
		f.lines = append(f.lines, line{fmt.Sprintf("%s · %s", u.Name(), region.Reason(u)), note})
		boxes[u.ID] = &box{id: UnitID(u), face: f, text: u.WholeText()}
		g.boxes = append(g.boxes, boxes[u.ID])
	}
	for _, u := range units {
		for _, e := range u.In {
			drawn := edge{from: boxes[e.From], to: boxes[e.To], output: noPort, input: noPort, kind: scheduleEdges[e.Kind], isStressed: pathEdges[e]}
			drawn.latency = int32(e.Latency)
			g.edges = append(g.edges, drawn)
		}
	}
	g.root = g.boxes[0]
	return g
}

// Edges returns the number of edges.
func (g *Graph) Edges() int { return len(g.edges) }

// Has reports whether a box is in the picture.
func (g *Graph) Has(id string) bool { return g.boxesByID([]string{id})[id] != nil }
