package eval

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/benthos-topics/benthos-topics/internal/community"
	"github.com/benthos-topics/benthos-topics/internal/graph"
	"github.com/benthos-topics/benthos-topics/internal/keyword"
	"github.com/benthos-topics/benthos-topics/internal/model"
	"github.com/benthos-topics/benthos-topics/internal/related"
	"github.com/benthos-topics/benthos-topics/internal/text"
	"github.com/benthos-topics/benthos-topics/internal/vector"
)

// TopicGraph is the method of a new model. A document's cluster is the topic that it was given on
// arrival, and one that was given none is a cluster by itself.
func TopicGraph(settings model.Settings) Method {
	return func(stream []model.Message, points []Point) ([][]int, error) {
		m, err := model.New(settings)
		if err != nil {
			return nil, err
		}
		type cluster struct {
			topic    graph.ID
			untagged int
		}
		const batchSize = 256
		found, results := make([]cluster, 0, len(stream)), make([]model.Result, batchSize)
		for batch := range slices.Chunk(stream, batchSize) {
			m.Tag(batch, results[:len(batch)])
			for _, result := range results[:len(batch)] {
				switch {
				case result.Err != nil:
					return nil, fmt.Errorf("document %d: %w", len(found)+1, result.Err)
				case result.Label == nil:
					found = append(found, cluster{untagged: len(found) + 1})
				default:
					found = append(found, cluster{topic: result.Label.ID})
				}
			}
		}
		numbers, _ := renumber(found)
		clusters := make([][]int, len(points))
		for i, point := range points {
			clusters[i] = numbers[:point.Documents]
		}
		return clusters, nil
	}
}

// maxPaperDocuments bounds the matrix of all pairs at about 200 MB.
const maxPaperDocuments = 5000

// A Paper is one of the paper's methods: it compares all documents so far, and clusters them anew.
type Paper struct {
	Text text.Options
	// TextRank stands a document's top phrases in for it. Otherwise the method is IS-TFIDF.
	TextRank bool
	Vectors  *vector.Table
	// Threshold is the cut-off, of mean vectors if there are any. Similarities up to it count as 0.
	Threshold float64
	// Communities clusters by modularity, in place of complete linkage cut at the number of classes.
	Communities bool
}

// Cluster is a [Method].
func (p Paper) Cluster(stream []model.Message, points []Point) ([][]int, error) {
	if len(stream) > maxPaperDocuments {
		return nil, fmt.Errorf("the paper's methods compare every pair, so they take at most %d documents, not %d; set a step that keeps points × step within that", maxPaperDocuments, len(stream))
	}
	analyzer, err := text.NewAnalyzer(p.Text)
	if err != nil {
		return nil, err
	}
	documents, added := p.newCollection(len(stream)), 0
	clusters := make([][]int, len(points))
	for i, point := range points {
		for ; added < point.Documents; added++ {
			doc, err := p.analyze(analyzer, stream[added])
			if err != nil {
				return nil, fmt.Errorf("document %d: %w", added+1, err)
			}
			documents.add(doc)
		}
		clusters[i] = p.cluster(documents, point)
	}
	return clusters, nil
}

func (p Paper) analyze(analyzer *text.Analyzer, m model.Message) (*text.Document, error) {
	doc := &text.Document{}
	if err := analyzer.Analyze(doc, m.Title, m.Body); err != nil || !p.TextRank {
		return doc, err
	}
	rank := keyword.NewTextRank(p.Text.Language)
	rank.Extend(doc.Tokens)
	return doc, analyzer.Analyze(doc, nil, []byte(strings.Join(rank.Top(keyword.DefaultCount).Items(), ", ")))
}

func (p Paper) cluster(documents collection, point Point) []int {
	n := point.Documents
	similarities := make([][]float32, n)
	for i := range similarities {
		similarities[i] = make([]float32, n)
		documents.compare(i, similarities[i])
	}
	if !p.Communities {
		return CompleteLinkage(n, point.Classes, func(i, j int) float64 { return 1 - float64(similarities[i][j]) })
	}
	var edges []community.Edge
	for i, row := range similarities {
		for j, similarity := range row[:i] {
			if similarity > 0 {
				edges = append(edges, community.Edge{From: j, To: i, Weight: float64(similarity)})
			}
		}
	}
	return community.Detect(n, edges, 1)
}

// A collection compares the documents that have been added, by their places in the stream.
type collection interface {
	add(*text.Document)
	// compare sets row[j] to the similarity of documents i and j, where that passes the cut-off.
	compare(i int, row []float32)
}

func (p Paper) newCollection(size int) collection {
	if p.TextRank && p.Vectors != nil {
		return &meanVectors{table: p.Vectors, threshold: p.Threshold}
	}
	settings := related.Settings{Window: size, Matches: size, MinSimilarity: p.Threshold}
	if p.Vectors != nil {
		settings.Vectors, settings.MinVectorSimilarity, settings.MinSimilarity = p.Vectors, p.Threshold, related.DefaultMinSimilarity
	}
	return window{related.NewIndex(settings)}
}

// A window compares as related_documents does.
type window struct{ *related.Index }

func (w window) add(doc *text.Document) { w.Add(strconv.Itoa(w.Len()), doc.Terms) }

func (w window) compare(i int, row []float32) {
	for _, match := range w.Like(strconv.Itoa(i)) {
		j, _ := strconv.Atoi(match.Item) // add made the id
		row[j] = float32(match.Score)
	}
}

// meanVectors compare by word vectors alone: a document without one is like no other.
type meanVectors struct {
	table     *vector.Table
	threshold float64
	means     [][]float32
}

func (m *meanVectors) add(doc *text.Document) { m.means = append(m.means, m.table.Mean(nil, doc)) }

func (m *meanVectors) compare(i int, row []float32) {
	for j, other := range m.means {
		if len(other) > 0 && len(m.means[i]) > 0 {
			if similarity := vector.Dot(m.means[i], other); float64(similarity) > m.threshold {
				row[j] = similarity
			}
		}
	}
}
