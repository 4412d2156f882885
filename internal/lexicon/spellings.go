package lexicon

// spellings tallies a stem's spellings, commonest first, by the Space-Saving rule: a newcomer
// takes over the last place with its count. One that makes up over a third is never lost.
type spellings [3]struct {
	text  string
	count uint32
}

func (s *spellings) count(text string) {
	i := 0
	for i < len(s)-1 && s[i].text != text && s[i].count > 0 {
		i++
	}
	s[i].text = text
	s[i].count++
	for ; i > 0 && s[i].count > s[i-1].count; i-- {
		s[i], s[i-1] = s[i-1], s[i]
	}
	if s[0].count == 1<<31 {
		for i := range s {
			s[i].count = (s[i].count + 1) / 2
		}
	}
}
