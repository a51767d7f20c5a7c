package plan

// network is an undirected graph with capacities, for finding a minimum cut.
type network struct {
	// arcs come in pairs, so that arc i^1 is the reverse of arc i.
	arcs    []arc
	leaving [][]int
}

type arc struct {
	to    int
	spare int64
}

func newNetwork(vertices int) *network { return &network{leaving: make([][]int, vertices)} }

func (n *network) join(a, b int, capacity int64) {
	n.leaving[a], n.leaving[b] = append(n.leaving[a], len(n.arcs)), append(n.leaving[b], len(n.arcs)+1)
	n.arcs = append(n.arcs, arc{b, capacity}, arc{a, capacity})
}

// smallestSide returns the fewest vertices that a minimum cut leaves with source (Edmonds and Karp).
func (n *network) smallestSide(source, sink int) []bool {
	for {
		reached, via := n.search(source, sink)
		if !reached[sink] {
			return reached
		}
		flow := int64(forbidden)
		for v := sink; v != source; v = n.arcs[via[v]^1].to {
			flow = min(flow, n.arcs[via[v]].spare)
		}
		for v := sink; v != source; v = n.arcs[via[v]^1].to {
			n.arcs[via[v]].spare -= flow
			n.arcs[via[v]^1].spare += flow
		}
	}
}

// search goes breadth first along arcs with spare capacity, and notes the arc that led to each vertex.
func (n *network) search(source, sink int) (reached []bool, via []int) {
	reached, via = make([]bool, len(n.leaving)), make([]int, len(n.leaving))
	reached[source] = true
	for queue := []int{source}; len(queue) > 0 && !reached[sink]; queue = queue[1:] {
		for _, i := range n.leaving[queue[0]] {
			if to := n.arcs[i].to; n.arcs[i].spare > 0 && !reached[to] {
				reached[to], via[to], queue = true, i, append(queue, to)
			}
		}
	}
	return reached, via
}
