package eval

import "math"

// Measure names one way to compare clusters with classes.
type Measure int

// The paper's fifteen measures, in the order of its tables, then B-cubed.
// Specificity to Mirkin count pairs of documents; information is in bits.
const (
	Purity Measure = iota
	Entropy
	NMI
	VI
	NVI
	Specificity
	Sensitivity
	Precision
	Recall
	F1
	Rand
	AdjustedRand
	Jaccard
	FowlkesMallows
	Mirkin
	BCubedPrecision
	BCubedRecall
	BCubedF1

	// MeasureCount is the number of measures, for ranging over them.
	MeasureCount
)

var measureNames = [MeasureCount]struct{ short, title string }{
	Purity:          {"PUR", "purity"},
	Entropy:         {"E", "entropy"},
	NMI:             {"NMI", "normalised mutual information"},
	VI:              {"VI", "variation of information"},
	NVI:             {"NVI", "normalised variation"},
	Specificity:     {"SPE", "specificity"},
	Sensitivity:     {"SENS", "sensitivity"},
	Precision:       {"P", "precision"},
	Recall:          {"R", "recall"},
	F1:              {"F1", "F-measure"},
	Rand:            {"RI", "Rand index"},
	AdjustedRand:    {"ARI", "adjusted Rand index"},
	Jaccard:         {"JI", "Jaccard index"},
	FowlkesMallows:  {"FMI", "Fowlkes-Mallows index"},
	Mirkin:          {"MM", "Mirkin metric"},
	BCubedPrecision: {"B3P", "B-cubed precision"},
	BCubedRecall:    {"B3R", "B-cubed recall"},
	BCubedF1:        {"B3F1", "B-cubed F1"},
}

// String returns the measure's abbreviation, the paper's where it has one.
func (m Measure) String() string { return measureNames[m].short }

// Title returns the measure's name in full.
func (m Measure) Title() string { return measureNames[m].title }

// LowerIsBetter reports whether the measure is a distance.
func (m Measure) LowerIsBetter() bool {
	return m == Entropy || m == VI || m == NVI || m == Mirkin
}

// Scores holds a value for each Measure.
type Scores [MeasureCount]float64

// Agreement scores clusters against classes, which name the group of each
// document and have the same length.
//
// It follows ClusterR 1.3.6, whose entropy is that of the clusters within a
// class, so that one big cluster scores a perfect 0. Where ClusterR divides
// zero by zero the score is 0, but equal partitions always have an ARI of 1.
func Agreement(classes, clusters []int) Scores {
	t := newContingency(classes, clusters)
	var s Scores
	t.scoreDocuments(&s)
	t.scoreInformation(&s)
	t.scorePairs(&s)
	return s
}

// contingency counts the documents of each class in each cluster.
type contingency struct {
	documents    float64
	cells        []cell
	classSizes   []float64
	clusterSizes []float64
}

type cell struct {
	class, cluster int
	size           float64
}

// newContingency keeps everything in order of first appearance, so that sums
// of floats come out the same on every run.
func newContingency(classes, clusters []int) contingency {
	t := contingency{documents: float64(len(classes))}
	classes, t.classSizes = renumber(classes)
	clusters, t.clusterSizes = renumber(clusters)
	position := map[[2]int]int{}
	for i, class := range classes {
		key := [2]int{class, clusters[i]}
		at, known := position[key]
		if !known {
			at = len(t.cells)
			position[key] = at
			t.cells = append(t.cells, cell{class: class, cluster: clusters[i]})
		}
		t.cells[at].size++
	}
	return t
}

// renumber names the groups 0, 1, 2... in order of first appearance, and
// returns their sizes too.
func renumber[T comparable](groups []T) (numbers []int, sizes []float64) {
	numbers = make([]int, len(groups))
	known := map[T]int{}
	for i, group := range groups {
		number, ok := known[group]
		if !ok {
			number = len(sizes)
			known[group] = number
			sizes = append(sizes, 0)
		}
		numbers[i] = number
		sizes[number]++
	}
	return numbers, sizes
}

func (t contingency) scoreDocuments(s *Scores) {
	majority := make([]float64, len(t.clusterSizes))
	var inMajority, precision, recall float64
	for _, c := range t.cells {
		majority[c.cluster] = max(majority[c.cluster], c.size)
		precision += c.size * c.size / t.clusterSizes[c.cluster]
		recall += c.size * c.size / t.classSizes[c.class]
	}
	for _, size := range majority {
		inMajority += size
	}
	s[Purity] = ratio(inMajority, t.documents)
	s[BCubedPrecision] = ratio(precision, t.documents)
	s[BCubedRecall] = ratio(recall, t.documents)
	s[BCubedF1] = harmonicMean(s[BCubedPrecision], s[BCubedRecall])
}

func (t contingency) scoreInformation(s *Scores) {
	if len(t.cells) == 1 {
		s[NMI], s[NVI] = 1, 1 // ClusterR's convention for one class in one cluster.
		return
	}
	bits := func(size float64) float64 { return size / t.documents * math.Log2(t.documents/size) }
	ofClasses, ofClusters, joint := t.sums(bits)
	mutual := max(0, ofClasses+ofClusters-joint)
	s[Entropy] = ratio(joint-ofClasses, math.Log2(float64(len(t.classSizes))))
	s[NMI] = ratio(2*mutual, ofClasses+ofClusters)
	s[VI] = joint - mutual
	s[NVI] = ratio(s[VI], joint)
}

func (t contingency) scorePairs(s *Scores) {
	pairs := func(size float64) float64 { return size * (size - 1) / 2 }
	all := pairs(t.documents)
	sameClass, sameCluster, sameBoth := t.sums(pairs)
	sameEither := sameClass + sameCluster - sameBoth
	disagreeing := sameEither - sameBoth

	s[Specificity] = ratio(all-sameEither, all-sameClass)
	s[Precision] = ratio(sameBoth, sameCluster)
	s[Recall] = ratio(sameBoth, sameClass)
	s[Sensitivity] = s[Recall]
	s[F1] = harmonicMean(s[Precision], s[Recall])
	s[Rand] = ratio(all-disagreeing, all)
	s[Jaccard] = ratio(sameBoth, sameEither)
	s[FowlkesMallows] = math.Sqrt(s[Precision] * s[Recall])
	s[Mirkin] = 2 * disagreeing
	s[AdjustedRand] = 1
	if disagreeing > 0 {
		byChance := sameClass * sameCluster / all
		s[AdjustedRand] = (sameBoth - byChance) / ((sameClass+sameCluster)/2 - byChance)
	}
}

// sums adds up f of the size of every class, of every cluster and of every cell.
func (t contingency) sums(f func(size float64) float64) (classes, clusters, cells float64) {
	for _, size := range t.classSizes {
		classes += f(size)
	}
	for _, size := range t.clusterSizes {
		clusters += f(size)
	}
	for _, c := range t.cells {
		cells += f(c.size)
	}
	return classes, clusters, cells
}

func ratio(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return part / whole
}

func harmonicMean(a, b float64) float64 { return ratio(2*a*b, a+b) }
