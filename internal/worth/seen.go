package worth

// seen is a set of hashes. Past maxExact it becomes a Bloom filter, so that its size stops growing with the site.
// From then on it takes a few new things for old.
type seen struct {
	exact  map[uint64]struct{}
	filter []uint64
}

const (
	maxExact    = 1 << 17
	filterWords = 1 << 21
)

// What a hash is of.
const (
	aWord = iota + 1
	aLine
	aLabel
)

// add reports whether a hash is new.
func (s *seen) add(kind uint64, hash uint32) bool {
	id := kind<<32 | uint64(hash)
	if s.filter != nil {
		return s.addToFilter(id)
	}
	if _, ok := s.exact[id]; ok {
		return false
	}
	if s.exact[id] = struct{}{}; len(s.exact) > maxExact {
		s.filter = make([]uint64, filterWords)
		for id := range s.exact {
			s.addToFilter(id)
		}
		s.exact = nil
	}
	return true
}

func (s *seen) addToFilter(id uint64) bool {
	mixed := id * 0x9E3779B97F4A7C15
	word, bits := &s.filter[mixed>>32%filterWords], uint64(1)<<(mixed>>26&63)|1<<(mixed>>20&63)|1<<(mixed>>14&63)
	isNew := *word&bits != bits
	*word |= bits
	return isNew
}

func newSeen() *seen { return &seen{exact: map[uint64]struct{}{}} }
