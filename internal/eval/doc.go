// Package eval measures how well a way of grouping documents agrees with
// labels, by the protocol of Sarmento, Cardoso, Brazdil and Gama,
// "Contextualization for the Organization of Text Documents Streams" (2022).
//
// [Agreement], [CompleteLinkage] and [SignedRank] give the results of R's
// ClusterR, hclust and wilcox.test, which the paper used; testdata holds those
// programs' answers. Every result is finite and repeatable, and a method never
// sees a label, only the number of classes where the paper gives it that.
package eval
