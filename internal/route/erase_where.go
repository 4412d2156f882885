package route

// EraseWhere is [Router.Erase] for every stem that matches.
func (r *Router) EraseWhere(match func(stem string) bool) {
	snapshot, stems := r.Snapshot(), map[string]bool{}
	collect := func(lessons []lesson) {
		for _, l := range lessons {
			for _, t := range l.tokens {
				stems[t.Stem] = match(t.Stem)
			}
		}
	}
	collect(snapshot.lessons)
	for _, p := range snapshot.partitions {
		collect(p.corrections)
	}
	for stem, matches := range stems {
		if matches {
			r.Erase(stem)
		}
	}
}
