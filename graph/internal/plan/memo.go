package plan

// memo keeps the answers of a walk along the graph, which many filters of a long one may each ask for.
type memo[Key comparable, Answer any] map[Key]Answer

func (m *memo[Key, Answer]) of(key Key, find func(Key) Answer) Answer {
	answer, known := (*m)[key]
	if !known {
		if answer = find(key); *m == nil {
			*m = memo[Key, Answer]{}
		}
		(*m)[key] = answer
	}
	return answer
}
