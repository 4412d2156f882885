// Package plugin registers the processors and scanners of benthos-topics with Benthos.
// Any Benthos build gets them with one blank import:
//
//	import _ "github.com/benthos-topics/benthos-topics/plugin"
//
// The package turns config and messages into calls on the packages under internal/ and holds
// no algorithm. It registers no input, output, cache or exporter, since a name registered twice
// silently replaces that of the host distribution.
package plugin
